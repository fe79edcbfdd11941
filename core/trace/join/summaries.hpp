#pragma once

#include <map>
#include <optional>

#include "core/trace/join/rank_log.hpp"

namespace a2av {

/// From the start of the log to the end of its last call of the rest. 0 if it does not say.
std::int64_t summed_until_ns(const RankLog& log);

/// What a tick of the log's counter lasts. 0 if it does not say.
double nanoseconds_per_tick(const RankLog& log);

/// Joins the ranks' counters into the rest.
class Summaries {
 public:
  explicit Summaries(Rank ranks) : ranks_(ranks) {}

  void add(const RankLog& log);
  /// None if no log had counters.
  std::optional<Rest> finish();

 private:
  void add_traffic(const RankLog& log, const rank_log::Counter& counter);

  Rank ranks_;
  Rank summed_ = 0;
  Rest rest_;
  std::map<RankRuns, Id> groups_;
  std::map<std::string, Id> functions_;
};

}  // namespace a2av
