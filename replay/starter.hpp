#pragma once

#include <mpi.h>

#include "replay/caches.hpp"
#include "replay/common_clock.hpp"
#include "replay/options.hpp"

namespace a2av::replay {

/// Lines up the ranks of a communicator before a call.
class Starter {
 public:
  Starter(Sync sync, bool oversubscribed, const CommonClock& clock, CacheSweeper& caches)
      : sync_(sync), sleeps_(oversubscribed), clock_(clock), caches_(caches) {}

  struct Start {
    std::int64_t local_ns = 0;
    bool missed = false;
  };

  /// Collective. Returns `delay_ns` after the common start, with the caches as after `gap_ns` of computing.
  Start line_up(MPI_Comm comm, std::int64_t delay_ns, std::int64_t gap_ns);

 private:
  [[nodiscard]] std::int64_t wait_until(std::int64_t local_ns) const;

  Sync sync_;
  bool sleeps_;  ///< spinning would starve the ranks that share this core
  const CommonClock& clock_;
  CacheSweeper& caches_;
  std::int64_t lead_ns_ = 50'000;  ///< how long this rank needs to learn of a deadline
};

}  // namespace a2av::replay
