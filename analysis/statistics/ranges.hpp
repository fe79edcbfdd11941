#pragma once

#include <optional>
#include <span>

#include "core/result_format/result.hpp"

// A prediction has a figure for each of the model's parameter sets, the best first.

namespace a2av {

/// A side that lacks a set has the best one in its place.
inline double of_set(std::span<const double> figures, std::size_t set) {
  return figures[set < figures.size() ? set : 0];
}

/// `error` is the model's own.
Estimate range_of(std::span<const double> figures, double error);

/// Set by set, so that what both have in common cancels. The model's error applies to the change.
Estimate ratio_range(std::span<const double> after, std::span<const double> before, double error);

/// Other ÷ baseline, for the typical totals under a condition of each. None unless both were simulated with
/// the same parameter sets.
std::optional<Estimate> ratio_of_predictions(const Result& baseline, Id ours, const Result& other, Id theirs);

}  // namespace a2av
