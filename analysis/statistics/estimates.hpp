#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/quantile.hpp"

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

/// Other ÷ baseline, from one figure per launch. The interval is Welch's, on logarithms, from the spread
/// between launches. A side with one launch has only its own interval, or the other side's spread if larger.
Estimate estimate_ratio(std::span<const Estimate> baseline, std::span<const Estimate> other);

/// The least, the three quartiles and the most; between two values, in proportion. `unknown` if there are
/// none.
std::array<double, 5> quartiles(std::vector<double> values);

double geometric_mean(std::span<const Estimate> launches);

/// Their geometric mean, with Student's interval. One launch keeps its own.
Estimate estimate_over_launches(std::span<const Estimate> launches);

}  // namespace a2av
