#include "analysis/statistics/ranking.hpp"

#include <algorithm>

namespace a2av {

std::vector<Ranked> ranking_of(std::span<const std::string> names, const RatioOfPair& ratio_of_pair,
                               std::size_t least, double threshold) {
  if (names.size() < least) return {};
  std::vector<Ranked> ranking{{names[0]}};
  for (std::size_t index = 1; index < names.size(); ++index) {
    if (const auto ratio = ratio_of_pair(0, index); ratio && ratio->value > 0)
      ranking.push_back({names[index], index, *ratio, verdict_of(*ratio, threshold)});
  }
  if (ranking.size() < least) return {};
  std::ranges::sort(ranking, {}, [](const Ranked& each) {
    return std::tuple(each.ratio.value, each.index != 0, std::string_view(each.name));
  });
  for (Ranked& each : ranking) {
    const auto ratio = &each == ranking.data() ? std::nullopt : ratio_of_pair(ranking[0].index, each.index);
    each.is_tied = !ratio || is_tie(*ratio, threshold);
  }
  return ranking;
}

}  // namespace a2av
