#pragma once

#include <mpi.h>

#include "replay/rounds/start_rule.hpp"
#include "replay/run/common_clock.hpp"
#include "replay/state/state_setter.hpp"

namespace a2av::replay {

/// Lines up the ranks of a call, or of a window of calls.
class Synchroniser {
 public:
  Synchroniser(bool oversubscribed, const CommonClock& clock, StateSetter& state_setter)
      : sleeps_(oversubscribed), clock_(clock), state_setter_(state_setter) {}

  /// Collective over each communicator in turn. Returns `delay_ns` after the common start, with the core's
  /// caches as `in_state` says, and gives the local time.
  std::int64_t line_up(std::span<const MPI_Comm> comms, Sync sync, std::int64_t delay_ns,
                       StagedCalls in_state);

  /// Without calling MPI. Returns the local time.
  std::int64_t wait_until(std::int64_t local_ns) const;  // NOLINT(*-nodiscard)

 private:
  bool sleeps_;  ///< spinning would starve the processes that share this core
  const CommonClock& clock_;
  StateSetter& state_setter_;
  std::int64_t lead_ns_ = 50'000;  ///< how long this process needs to learn of a deadline
};

}  // namespace a2av::replay
