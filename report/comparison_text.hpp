#pragma once

#include <span>
#include <string>

#include "analysis/comparison.hpp"

namespace a2av {

/// `comparisons[i]` is of `others[i]` against the baseline.
struct Comparisons {
  const Platform& baseline;
  std::span<const Platform> others;
  std::span<const Comparison> comparisons;
  double threshold = 0;
};

std::string comparison_text(const Comparisons& all);
std::string comparison_json(const Comparisons& all);

}  // namespace a2av
