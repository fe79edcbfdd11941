#include "replay/state/library_sweeper.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/quantile.hpp"

namespace a2av::replay {

SweepLadder::SweepLadder(double deepest, std::int32_t coldest,
                         const std::function<std::int32_t(double)>& coldness_after)
    : deepest_(deepest) {
  for (double depth = 1.0 / 64; rungs_.back().depth < deepest && rungs_.back().coldness < coldest;
       depth *= 2) {
    std::vector<double> readings(depth <= 1 ? 15 : 5);
    for (double& reading : readings) reading = coldness_after(depth);
    rungs_.push_back({std::min(depth, deepest), std::max(median(readings), rungs_.back().coldness)});
  }
}

double SweepLadder::depth_for(std::int32_t coldness) const {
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
  return std::min(deepest_, depth * std::exp2(gains_[std::bit_width(static_cast<std::uint32_t>(coldness))]));
}

/// Equal steps up and down settle where half the readings are too cold, however far off an interrupted one
/// is.
void SweepLadder::learn(std::int32_t wanted, std::int32_t found) {
  constexpr double step = 1.0 / 16;
  constexpr double most = 4;
  if (wanted <= 0 || found == Coldness::undetermined) return;
  double& gain = gains_[std::bit_width(static_cast<std::uint32_t>(wanted))];
  gain = std::clamp(gain + (found < wanted ? step : -step), -most, most / 2);
}

LibrarySweeper::LibrarySweeper(const probes::CacheSweeper& sweeper, std::int32_t coldest)
    : canary_(sweeper),
      data_(sweeper.deepest(), coldest,
            [&](double depth) {
              canary_.warm();
              sweeper.sweep_data(depth);
              return canary_.coldness().caches;
            }),
      code_(1, Coldness::swept, [&](double depth) {
        canary_.warm();
        probes::CacheSweeper::sweep_code(depth);
        return canary_.coldness().branches;
      }) {}

Coldness LibrarySweeper::learn(Coldness wanted) {
  const Coldness found = canary_.coldness();
  data_.learn(wanted.caches, found.caches);
  code_.learn(wanted.branches, found.branches);
  return found;
}

}  // namespace a2av::replay
