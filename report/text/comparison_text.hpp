#pragma once

#include <span>
#include <string>

#include "analysis/compare/comparison.hpp"

namespace a2av {

/// `comparisons[i]` is of `others[i]` against the baseline.
struct Comparisons {
  const Platform& baseline;
  std::span<const Platform> others;
  std::span<const Comparison> comparisons;
  double threshold = 0;
};

struct NamedRatio {
  std::string name;
  std::string weight;
  Ratio ratio;
};

/// The costliest cases, a row without figures for any others, and the totals.
std::vector<NamedRatio> named_ratios(const Result& baseline, const Comparison& comparison);

std::string comparison_text(const Comparisons& all);
std::string comparison_json(const Comparisons& all);

}  // namespace a2av
