#pragma once

#include <functional>
#include <vector>

#include "core/base/quantile.hpp"

// Figures of the rank that spends most, from what each rank spent in each round. Rounds that follow each
// other share the machine's moods, so they are judged in batches. Every rank calls these functions, with
// equally many rounds.
namespace a2av {

using Series = std::vector<double>;

/// Replaces each number with the largest that any rank has in its place.
using TakeLargest = std::function<void(std::vector<double>&)>;

/// For each series, the largest of the ranks' means.
///
/// Among many ranks the largest mean is partly luck, and so its own interval lies too high. The lower end is
/// therefore of the rank that leads in one half of the batches, measured in the other half, and the other way
/// round.
std::vector<Estimate> largest_means(const std::vector<Series>& series, const TakeLargest& take_largest);

/// For each pair, the second ÷ the first: the median over the batches, each of its slowest rank.
std::vector<Estimate> paired_ratios(const std::vector<std::pair<Series, Series>>& pairs,
                                    const TakeLargest& take_largest);

}  // namespace a2av
