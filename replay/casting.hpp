#pragma once

#include <optional>

#include "replay/planner.hpp"
#include "replay/programme.hpp"

namespace a2av::replay {

/// Gives each process the plan of the rank that it plays. A plan's communicators then list processes, in the
/// order of the trace's ranks, so nothing after this needs to know of placements.
class Casting {
 public:
  /// Both must outlive it.
  Casting(const Trace& trace, const Programme& programme)
      : trace_(trace), programme_(programme), whole_(trace) {}

  [[nodiscard]] const Planner& whole() const { return whole_; }
  /// Ask for all processes of one staging before the next.
  Plan plan_for(Id staging, Rank process);

 private:
  void turn_to(Id staging);

  const Trace& trace_;
  const Programme& programme_;
  Planner whole_;
  Id staging_ = no_id;
  Trace part_trace_;
  std::optional<Planner> part_;
  std::vector<Rank> rank_of_process_;
};

}  // namespace a2av::replay
