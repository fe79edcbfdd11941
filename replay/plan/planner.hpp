#pragma once

#include <string>
#include <vector>

#include "replay/plan/communicators.hpp"
#include "replay/plan/plan.hpp"
#include "trace/model/call_times.hpp"
#include "trace/model/kinds.hpp"

namespace a2av::replay {

/// A call's arrivals are squeezed into this, in proportion, so that a long run still replays in moments.
inline constexpr std::int64_t max_arrival_spread_ns = 250'000'000;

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
  [[nodiscard]] const SharedCommunicators& communicators() const { return communicators_; }
  /// Where the replay departs from the application.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Membership {
    Id group = 0;
    Rank position = 0;
  };
  /// How a call's recorded entries become delays.
  struct Arrivals {
    std::int64_t first_ns = 0;
    double scale = 0;
  };

  void share_requests();
  void scale_arrivals();
  [[nodiscard]] PlannedKind kind_for(Id kind, Rank position) const;
  void add_surroundings(Plan& plan) const;

  const Trace& trace_;
  std::vector<CallKind> kinds_;
  std::vector<Id> kind_of_call_;
  std::vector<Id> epochs_;
  std::vector<bool> solo_;
  SharedCommunicators communicators_;
  std::vector<Id> request_of_call_;
  std::vector<std::vector<Cell>> columns_;            ///< per pattern, its transpose
  std::vector<bool> needs_alltoallw_;                 ///< per pattern
  std::vector<std::vector<Membership>> memberships_;  ///< per rank
  std::vector<std::vector<Id>> calls_of_group_;
  std::vector<Arrivals> arrivals_;
};

}  // namespace a2av::replay
