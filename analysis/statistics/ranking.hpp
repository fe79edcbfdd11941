#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/statistics/verdict.hpp"

namespace a2av {

/// The one rule for ties, of platforms, conditions and causes. `ratio` is the larger figure ÷ the smaller.
inline bool is_tie(const Estimate& ratio, double threshold = usual_threshold) {
  return verdict_of(ratio, threshold) != Verdict::slower;
}

struct Ranked {
  std::string name;
  std::size_t index = 0;            ///< among those that were given; the baseline's is 0
  Estimate ratio{1, 1, 1};          ///< its time ÷ the baseline's
  Verdict verdict = Verdict::same;  ///< against the baseline
  bool is_tied = false;             ///< it is the fastest, or not clearly slower than that
};

/// Gives the second one's time ÷ the first one's. None if they cannot be compared.
using RatioOfPair = std::function<std::optional<Estimate>(std::size_t, std::size_t)>;

/// The fastest first. Empty unless `least` can be compared, with the baseline, which is the first name.
std::vector<Ranked> ranking_of(std::span<const std::string> names, const RatioOfPair& ratio_of_pair,
                               std::size_t least, double threshold = usual_threshold);

}  // namespace a2av
