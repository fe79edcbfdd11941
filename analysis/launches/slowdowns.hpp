#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/statistics/verdict.hpp"
#include "core/result_format/result.hpp"

// What imbalance costs in a sweep. A slowdown is a point's time over that of the same point with the least
// imbalance.

namespace a2av {

struct Slowdown {
  Id point = 0;
  Id condition = 0;
  Estimate ratio;
};

/// Over all sizes, under the first condition.
struct MeanSlowdown {
  double imbalance = 1;
  std::vector<Estimate> launches{};
  Estimate ratio{};
};

/// The largest sizes, as far down as the imbalance costs at least half as much as at the largest.
struct CostlySizes {
  Id from = 0;  ///< a point
  double least = 0;
  double most = 0;
};

struct Slowdowns {
  std::size_t parameter = 0;
  std::optional<std::size_t> size_parameter{};
  std::vector<Slowdown> all{};
  std::vector<MeanSlowdown> means{};  ///< the least imbalance first
  // The rest is of the most imbalance, under the first condition.
  Slowdown worst{};
  bool worst_is_clear = false;
  std::optional<CostlySizes> costly{};
  std::optional<Id> free_up_to{};  ///< a point

  [[nodiscard]] double least() const { return means.front().imbalance; }
  [[nodiscard]] double most() const { return means.back().imbalance; }
};

/// None unless the launches timed a sweep over several imbalances.
std::optional<Slowdowns> slowdowns_of(std::span<const Result> launches);

/// The mean slowdowns at the most imbalance: the other's over the baseline's.
Ratio compare_slowdowns(const Slowdowns& baseline, const Slowdowns& other, double threshold);

}  // namespace a2av
