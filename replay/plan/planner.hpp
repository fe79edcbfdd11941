#pragma once

#include <string>
#include <vector>

#include "core/trace/kinds.hpp"
#include "core/trace/overlap.hpp"
#include "replay/plan/communicators.hpp"
#include "replay/plan/surroundings.hpp"

namespace a2av::replay {

/// Cuts a trace into the plans of its ranks. Each plan takes time in proportion to its own size.
class Planner {
 public:
  /// The trace's orders must be safe (`orders_are_safe`), and it must outlive the planner.
  explicit Planner(const Trace& trace) : Planner(trace, kinds_of(trace)) {}
  /// For a trace with the calls of another: `kinds` are that one's, and keep their numbers.
  Planner(const Trace& trace, std::vector<CallKind> kinds);

  [[nodiscard]] Plan plan_for(Rank rank) const;

  [[nodiscard]] const std::vector<CallKind>& kinds() const { return kinds_; }
  [[nodiscard]] const std::vector<Id>& kind_of_call() const { return kind_of_call_; }
  [[nodiscard]] const std::vector<Id>& epochs() const { return epochs_; }
  [[nodiscard]] bool resends(Id call) const { return surroundings_.resends(call); }
  [[nodiscard]] Overlap overlap_of(Id call) const { return overlaps_[epochs_[call]]; }
  [[nodiscard]] const SharedCommunicators& communicators() const { return communicators_; }
  /// Where the replay departs from the application.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Membership {
    Id group = 0;
    Rank position = 0;
  };

  void fit_forms_to_graphs();
  void share_requests();
  [[nodiscard]] PlannedKind kind_for(Id kind, Rank position) const;

  const Trace& trace_;
  std::vector<CallKind> kinds_;
  std::vector<Id> kind_of_call_;
  std::vector<Id> epochs_;
  std::vector<Overlap> overlaps_;  ///< per epoch
  SharedCommunicators communicators_;
  std::vector<Id> request_of_call_;
  std::vector<std::vector<Cell>> columns_;        ///< per pattern, its transpose
  std::vector<std::vector<Cell>> graph_columns_;  ///< the same per graph
  std::vector<bool> uneven_;                      ///< per kind: an MPI_Neighbor_alltoall that needs counts
  std::vector<bool> needs_alltoallw_;             ///< per pattern
  std::vector<std::vector<Membership>> memberships_;  ///< per rank
  std::vector<std::vector<Id>> calls_of_group_;
  SurroundingsPlanner surroundings_;
};

}  // namespace a2av::replay
