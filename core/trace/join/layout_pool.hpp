#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "core/trace/join/rank_log.hpp"

namespace a2av {

/// Gathers the logs' datatypes and layouts, each once.
class LayoutPool {
 public:
  /// Returns the pool's number for each of the log's layouts, which count from 1.
  std::vector<Id> add(const RankLog& log);
  /// No id if every buffer is packed.
  Id layout_for(const std::vector<RankLayout>& ranks);

  Layouts layouts;

 private:
  std::unordered_map<std::string, Id> datatype_ids_;
  std::unordered_map<std::string, Id> buffer_ids_;
  std::map<std::vector<RankLayout>, Id> layout_ids_;
};

}  // namespace a2av
