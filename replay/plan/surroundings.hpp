#pragma once

#include <set>

#include "core/trace/stand_ins.hpp"
#include "replay/plan/plan.hpp"

namespace a2av::replay {

/// A rank's waits and pauses are cut to this, so that a long run still replays in moments.
inline constexpr std::int64_t max_pause_ns = 250'000'000;

/// Gives a plan's calls what surrounded them in the application. Only entries, the work between calls, page
/// faults and states are used. A call's own duration never steers the replay.
class SurroundingsPlanner {
 public:
  /// The trace must outlive it.
  explicit SurroundingsPlanner(const Trace& trace);

  void add_to(Plan& plan) const;
  /// Whether most probes at the call's site found the last call's send buffer, unwritten. Ranks must agree on
  /// that, since such a call gets no payload of its own.
  [[nodiscard]] bool resends(Id call) const { return resending_sites_.contains(trace_.calls[call].site); }

 private:
  /// How a call's recorded entries become delays.
  struct Arrivals {
    std::int64_t first_ns = 0;
    double scale = 0;
  };

  void add_times(Plan& plan) const;
  void borrow_times(Plan& plan) const;

  const Trace& trace_;
  StandIns stand_ins_{trace_};
  std::vector<Arrivals> arrivals_;
  std::set<Id> resending_sites_;
};

}  // namespace a2av::replay
