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
  /// `clock_rates` are empty, or per rank the common clock's over its own.
  void finish(Trace& trace, const CallFinder& find_call, std::span<const double> clock_rates = {},
              std::span<const Wander::Line> lines = {});

 private:
  [[nodiscard]] std::vector<Excerpt> empty_excerpts(std::int64_t run_ns, double bytes) const;
  std::vector<Id> sites_of(const RankLog& log);
  std::vector<StepSite> add_sites_to(Trace& trace) const;

  double most_whole_bytes_;
  std::vector<LoggedTimeline> ranks_;
  std::vector<Group> groups_;
  std::map<RankRuns, Id> group_ids_;
  std::vector<std::string> modules_;
  std::map<std::string, Id> module_ids_;
  std::vector<LoggedSite> sites_;
  std::map<std::pair<std::string, std::vector<std::pair<Id, std::uint64_t>>>, Id> site_ids_;
};

}  // namespace a2av
