#pragma once

#include "core/trace/join/step_matching.hpp"

namespace a2av {

/// Joins the ranks' steps into the timeline.
class Timelines {
 public:
  /// All ranks' steps in one excerpt are decoded at once, and then take 8 times their logged bytes.
  explicit Timelines(double most_whole_bytes = 256 << 20) : most_whole_bytes_(most_whole_bytes) {}

  /// Takes the log's blocks. `channels` are the job's numbers for the log's.
  void add(RankLog& log, std::vector<Id> channels);
  /// Gives a trace that is otherwise finished its timeline, or a note on why it has none.
  void finish(Trace& trace, const CallFinder& find_call);

 private:
  [[nodiscard]] std::vector<Excerpt> empty_excerpts(std::int64_t run_ns, double bytes) const;

  double most_whole_bytes_;
  std::vector<LoggedTimeline> ranks_;
  std::vector<Group> groups_;
  std::map<RankRuns, Id> group_ids_;
};

}  // namespace a2av
