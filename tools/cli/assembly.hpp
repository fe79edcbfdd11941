#pragma once

#include <optional>

#include "core/placement/fabric/fabric.hpp"
#include "report/document/document.hpp"

namespace a2av::cli {

struct ReportInputs {
  /// Traces, settings files, results, folders of results or of nights, checks of links, and suites' results.
  std::vector<std::string> paths;
  double threshold = 0;
  std::optional<Fabric> fabric{};
  std::optional<Rank> ranks_per_node{};
};

/// A document for each input, and for each set of them that can be compared. Of their order, only the first
/// of each such set matters: it is the baseline.
std::vector<report::Document> assemble(const ReportInputs& inputs);

}  // namespace a2av::cli
