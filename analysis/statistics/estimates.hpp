#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/base/quantile.hpp"

namespace a2av {

/// The interval comes from order statistics, and so assumes no distribution. Fewer than 6 values cannot
/// reach 95% that way, and get Student's interval of their logarithms.
Estimate estimate_median(std::vector<double> values);

/// Samples of one round resemble each other more than those of another, so with enough rounds the interval
/// is that of the rounds' medians.
Estimate estimate_median(const std::vector<std::vector<double>>& rounds);

/// Of independent values whose mean is above 0. The interval is Student's, taken on the mean's logarithm,
/// since a few slow calls pull a mean up and nothing pulls it down.
Estimate estimate_mean(std::span<const double> values);

/// The sum of weight × value, of one sample from each of at least two parts that follow one another. Its
/// interval comes from the differences between neighbours, so a slow change along them does not widen it.
Estimate estimate_total_in_order(std::span<const double> values, std::span<const double> weights);

/// What two launches on one unchanged machine have been seen to differ by.
inline constexpr double launch_spread = 2.5;

/// Other ÷ baseline, from one figure per launch. The interval is Welch's, on logarithms, from the spread
/// between launches, and somewhat widened. A side with one launch is taken to vary as the other does.
///
/// A machine may keep to one of two speeds for a whole launch, and a few launches can all miss the other.
/// So the interval has a least reach: `launch_spread` for one launch a side, and less for up to five in all.
Estimate estimate_ratio(std::span<const Estimate> baseline, std::span<const Estimate> other);

/// Other ÷ baseline, for two figures whose own intervals say all, as within one launch. Each end of the
/// interval comes from the ends that lead there, so a lopsided one stays so.
Estimate ratio_of_estimates(const Estimate& baseline, const Estimate& other);

/// How far a replay may be from its application only because the probes were few, as a factor around 1.
/// An error of one sweep in the coldness counts as a factor of e. Past one sweep, the error's share does.
Estimate error_of_probes(std::vector<double> coldness);

/// As `estimate_over_launches`, but one launch is widened by what launches are known to differ by.
Estimate across_launches(std::span<const Estimate> launches);

/// Of two figures that err independently.
Estimate sum_of(const Estimate& a, const Estimate& b);
inline Estimate difference_of(const Estimate& a, const Estimate& b) {
  return sum_of(a, {-b.value, -b.high, -b.low});
}

/// A whole run that was measured once, as a guide to the next. Two real runs of one WRF job differ by 4%.
inline Estimate one_run(double seconds) { return {seconds, seconds / 1.05, seconds * 1.05}; }

/// The least, the three quartiles and the most; between two values, in proportion. `unknown` if there are
/// none.
std::array<double, 5> quartiles(std::vector<double> values);

double geometric_mean(std::span<const Estimate> launches);

/// Their geometric mean, with Student's interval. Two launches cannot show the spread, and so have a least
/// reach. One launch keeps its own interval.
Estimate estimate_over_launches(std::span<const Estimate> launches);

/// The one way in which launches become one figure: as above, over all that have it.
template <class Launches, class Figure>
Estimate pooled(const Launches& launches, Figure figure_of) {
  std::vector<Estimate> known;
  for (const auto& launch : launches) {
    if (const Estimate figure = figure_of(launch); !std::isnan(figure.value)) known.push_back(figure);
  }
  return estimate_over_launches(known);
}

/// The same, for a list of figures that each launch has.
template <class Launches, class Figures>
std::vector<Estimate> pooled_each(const Launches& launches, Figures figures_of) {
  std::vector<std::vector<Estimate>> lists;
  for (const auto& launch : launches) lists.push_back(figures_of(launch));
  std::vector<Estimate> all;
  while (all.size() < lists[0].size())
    all.push_back(pooled(lists, [&](const std::vector<Estimate>& list) { return list[all.size()]; }));
  return all;
}

}  // namespace a2av
