#pragma once

#include "core/probes/caches.hpp"
#include "core/trace/state.hpp"

namespace a2av::probes {

/// Tells how cold the MPI library is, without calling it. The canary is a chain of scattered loads. It is run
/// whenever the library has run, so the two cool down together.
class Canary {
 public:
  /// Times itself warm, and after a sweep of the core. Those are the ends of the scale.
  explicit Canary(const CacheSweeper& sweeper);

  /// Call it after a recorded call or a large message, and `warm` after any other call.
  void warm_all() const;
  void warm() const;
  /// As in `Coldness`. Each warms its chain. Undetermined if the counter is too coarse for it.
  [[nodiscard]] std::int32_t coldness() const { return coldness_of(chain_); }
  [[nodiscard]] std::int32_t own_paths() const { return coldness_of(own_chain_); }

 private:
  [[nodiscard]] std::int32_t coldness_of(const Mapping& chain) const;

  Mapping chain_;
  Mapping own_chain_;  ///< which `warm` leaves alone
  std::int64_t warm_ticks_ = INT64_MAX;
  std::int64_t swept_ticks_ = 0;
};

}  // namespace a2av::probes
