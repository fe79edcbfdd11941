#pragma once

#include "probes/caches.hpp"
#include "trace/model/state.hpp"

namespace a2av::probes {

/// Tells how cold the MPI library is, without calling it. The canary is a chain of scattered loads and a run
/// of branches. It is run whenever the library has run, so the two cool down together.
class Canary {
 public:
  /// Times itself warm, and after a sweep of the core. Those are the ends of the scale.
  explicit Canary(const CacheSweeper& sweeper);

  /// Call it first, after any time without `warm`. One run is too little for a predictor to learn from.
  void train() const;
  void warm() const;
  /// It warms the canary. Undetermined if the counter is too coarse for it.
  [[nodiscard]] Coldness coldness() const;
  /// The coldness of the caches since `train`.
  [[nodiscard]] std::int32_t own_paths() const;

 private:
  struct Scale {
    std::int64_t warm_ticks = INT64_MAX;
    std::int64_t swept_ticks = INT64_MAX;

    [[nodiscard]] std::int32_t coldness(std::int64_t ticks) const;
  };

  Mapping data_;
  Mapping own_data_;  ///< a second chain, which `warm` leaves alone
  Scale loads_;
  Scale branches_;
};

}  // namespace a2av::probes
