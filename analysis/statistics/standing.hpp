#pragma once

#include <span>
#include <vector>

#include "analysis/statistics/estimates.hpp"
#include "analysis/statistics/verdict.hpp"

namespace a2av {

/// Each figure over the usual one of the others, with the interval in which a further launch would fall.
/// Those that stand out, or are far from the median, are no part of the usual. It takes two others to tell.
std::vector<Ratio> against_the_rest(std::span<const Estimate> figures, double threshold);

/// For figures by date. Each is set against `baseline`; or without one, against the first ten that did not
/// stand out in their day. So a step stands out for as long as it lasts.
std::vector<Ratio> against_the_past(std::span<const Estimate> figures, std::span<const Estimate> baseline,
                                    double threshold);

}  // namespace a2av
