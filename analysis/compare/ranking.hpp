#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/statistics/verdict.hpp"
#include "core/result_format/result.hpp"

namespace a2av {

struct Ranked {
  std::string name;
  std::size_t index = 0;            ///< among those that were given; the baseline's is 0
  Estimate ratio{1, 1, 1};          ///< its time ÷ the baseline's
  Verdict verdict = Verdict::same;  ///< against the baseline
  bool is_tied = false;             ///< it is the fastest, or not clearly slower than that
};

/// Gives the second one's time ÷ the first one's, with its verdict. None if they cannot be compared.
using RatioOfPair = std::function<std::optional<Ratio>(std::size_t, std::size_t)>;

/// The fastest first. Empty unless two or more can be compared with the baseline, which is the first name.
std::vector<Ranked> ranking_of(std::span<const std::string> names, const RatioOfPair& ratio_of_pair);

/// Of replays that did the same work.
std::vector<Ranked> ranking_of(std::span<const std::string> names, std::span<const Platform> platforms,
                               double threshold);

}  // namespace a2av
