#pragma once

#include <mpi.h>

#include "replay/runtime/caches.hpp"
#include "replay/runtime/common_clock.hpp"
#include "replay/sampling/start_rule.hpp"

namespace a2av::replay {

/// Lines up the ranks of a communicator before a call.
class Synchroniser {
 public:
  Synchroniser(bool oversubscribed, const CommonClock& clock, CacheSweeper& caches)
      : sleeps_(oversubscribed), clock_(clock), caches_(caches) {}

  /// Collective. Returns `delay_ns` after the common start, with the caches as after `gap_ns` of computing,
  /// and gives the local time.
  std::int64_t line_up(MPI_Comm comm, Sync sync, std::int64_t delay_ns, std::int64_t gap_ns);

 private:
  [[nodiscard]] std::int64_t wait_until(std::int64_t local_ns) const;

  bool sleeps_;  ///< spinning would starve the processes that share this core
  const CommonClock& clock_;
  CacheSweeper& caches_;
  std::int64_t lead_ns_ = 50'000;  ///< how long this process needs to learn of a deadline
};

}  // namespace a2av::replay
