// The library is not probed by a tiny call. On a private communicator that runs code which the application
// never does, and so always reads cold.
// The branch predictor is not probed. Sweeping it mends GPAW's replay and spoils Quantum ESPRESSO's, and a
// canary of branches reads nearly warm in both.
#include "replay/state/library_sweeper.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/quantile.hpp"

namespace a2av::replay {

LibrarySweeper::LibrarySweeper(const probes::CacheSweeper& sweeper, std::int32_t coldest)
    : canary_(sweeper), deepest_(sweeper.deepest()) {
  for (double next = 1.0 / 64;
       next <= 1 || (rungs_.back().depth < deepest_ && rungs_.back().coldness < coldest); next *= 2) {
    const double depth = std::min(next, deepest_);
    std::vector<double> readings(depth <= 1 ? 15 : 5);
    ns_per_depth_ = INFINITY;
    for (double& reading : readings) {
      canary_.warm();
      const std::int64_t began_ns = monotonic_ns();
      sweeper.sweep_data(depth);
      ns_per_depth_ = std::min(ns_per_depth_, static_cast<double>(monotonic_ns() - began_ns) / depth);
      reading = canary_.coldness();
    }
    rungs_.push_back({depth, std::max(median(readings), rungs_.back().coldness)});
  }
}

double LibrarySweeper::depth_for(std::int32_t coldness, std::int64_t gap_ns) const {
  if (coldness <= 0) return 0;
  // Without a canary that works here, all that is known of the scale is its ends.
  if (rungs_.back().coldness <= 0) return std::min(1.0, static_cast<double>(coldness) / Coldness::swept);
  double depth = rungs_.back().depth;
  if (const auto above = std::ranges::lower_bound(rungs_, coldness, {}, &Rung::coldness);
      above != rungs_.end()) {
    const Rung& below = *(above - 1);
    depth = std::lerp(below.depth, above->depth,
                      (coldness - below.coldness) / (above->coldness - below.coldness));
  }
  return std::min({deepest_, std::max(1.0, static_cast<double>(gap_ns) / ns_per_depth_),
                   depth * std::exp2(gains_[std::bit_width(static_cast<std::uint32_t>(coldness))])});
}

/// Equal steps up and down settle where half the readings are too cold, however far off an interrupted one
/// is. A sweep that was cut short says nothing of those that are not.
std::int32_t LibrarySweeper::learn(std::int32_t wanted, std::int64_t gap_ns) {
  constexpr double step = 1.0 / 16;
  constexpr double most = 4;
  const std::int32_t found = canary_.coldness();
  const bool cut_short = found < wanted && depth_for(wanted, gap_ns) < depth_for(wanted, INT64_MAX);
  if (wanted <= 0 || found == Coldness::undetermined || cut_short) return found;
  double& gain = gains_[std::bit_width(static_cast<std::uint32_t>(wanted))];
  gain = std::clamp(gain + (found < wanted ? step : -step), -most, most / 2);
  return found;
}

}  // namespace a2av::replay
