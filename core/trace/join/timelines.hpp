#pragma once

#include "core/trace/join/step_matching.hpp"

namespace a2av {

/// Joins the ranks' steps into the timeline.
class Timelines {
 public:
  /// Takes the log's blocks. `channels` are the job's numbers for the log's.
  void add(RankLog& log, std::vector<Id> channels);
  /// Gives a trace that is otherwise finished its timeline, or a note on why it has none.
  void finish(Trace& trace, const CallFinder& find_call);

 private:
  [[nodiscard]] std::vector<Excerpt> empty_excerpts(std::int64_t run_ns) const;

  std::vector<LoggedTimeline> ranks_;
  std::vector<Group> groups_;
  std::map<RankRuns, Id> group_ids_;
};

}  // namespace a2av
