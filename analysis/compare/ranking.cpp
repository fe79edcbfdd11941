#include "analysis/compare/ranking.hpp"

#include <algorithm>

#include "analysis/compare/comparison.hpp"
#include "core/base/error.hpp"

namespace a2av {

std::vector<Ranked> ranking_of(std::span<const std::string> names, const RatioOfPair& ratio_of_pair) {
  if (names.size() < 3) return {};
  std::vector<Ranked> ranking{{names[0]}};
  for (std::size_t index = 1; index < names.size(); ++index) {
    if (const auto ratio = ratio_of_pair(0, index); ratio && ratio->ratio.value > 0)
      ranking.push_back({names[index], index, ratio->ratio, ratio->verdict});
  }
  if (ranking.size() < 3) return {};
  std::ranges::stable_sort(ranking, {}, [](const Ranked& each) { return each.ratio.value; });
  ranking[0].is_tied = true;
  for (Ranked& each : std::span(ranking).subspan(1)) {
    const auto ratio = ratio_of_pair(ranking[0].index, each.index);
    each.is_tied = !ratio || ratio->verdict != Verdict::slower;
  }
  return ranking;
}

std::vector<Ranked> ranking_of(std::span<const std::string> names, std::span<const Platform> platforms,
                               double threshold) {
  return ranking_of(names, [&](std::size_t first, std::size_t second) -> std::optional<Ratio> {
    const Result& ours = platforms[first].first();
    const Result& theirs = platforms[second].first();
    if (ours.application != theirs.application ||
        ours.explanation.has_value() != theirs.explanation.has_value())
      return std::nullopt;
    try {
      const Comparison comparison = compare(platforms[first], platforms[second], std::nullopt, threshold);
      return comparison.unlike.empty() ? std::optional(comparison.total) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;  // nothing matches
    }
  });
}

}  // namespace a2av
