#pragma once

#include <optional>
#include <vector>

#include "analysis/experiments/design.hpp"
#include "core/result_format/result_folder.hpp"
#include "replay/plan/planner.hpp"

namespace a2av::replay {

/// Gives each process the plan of the rank that it plays. Nothing after this needs to know of placements.
class LaunchPlanner {
 public:
  /// Both must outlive it. Throws an Error if the design needs too many communicators.
  LaunchPlanner(const Trace& trace, const Design& design);

  /// Of the trace's own traffic.
  [[nodiscard]] const Planner& whole() const { return whole_; }
  /// `plan` is a `Condition::plan`. Ask for all its processes before turning to the next.
  Plan plan_for(Id plan, ProcessId process);
  /// Per rank, its process and its bytes under that plan, and no times yet.
  std::vector<RankFigures> rank_figures(Id plan);

 private:
  void turn_to(Id plan);

  const Trace& trace_;
  const Design& design_;
  Planner whole_;
  Id kept_exchanges_;
  Id plan_ = no_id;
  Trace part_trace_;
  std::optional<Planner> part_;
  std::vector<Rank> rank_of_process_;
};

}  // namespace a2av::replay
