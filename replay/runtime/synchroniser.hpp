#pragma once

#include <mpi.h>

#include "replay/runtime/common_clock.hpp"
#include "replay/runtime/stager.hpp"
#include "replay/sampling/start_rule.hpp"

namespace a2av::replay {

/// Lines up the ranks of a call, or of a window of calls.
class Synchroniser {
 public:
  Synchroniser(bool oversubscribed, const CommonClock& clock, Stager& stager)
      : sleeps_(oversubscribed), clock_(clock), stager_(stager) {}

  /// Collective over each communicator in turn. Returns `delay_ns` after the common start, with the core's
  /// caches as in the scenes, and gives the local time.
  std::int64_t line_up(std::span<const MPI_Comm> comms, Sync sync, std::int64_t delay_ns,
                       std::span<const Scene* const> scenes);

  /// Without calling MPI. Returns the local time.
  std::int64_t wait_until(std::int64_t local_ns) const;  // NOLINT(*-nodiscard)

 private:
  bool sleeps_;  ///< spinning would starve the processes that share this core
  const CommonClock& clock_;
  Stager& stager_;
  std::int64_t lead_ns_ = 50'000;  ///< how long this process needs to learn of a deadline
};

}  // namespace a2av::replay
