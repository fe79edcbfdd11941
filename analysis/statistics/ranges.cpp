#include "analysis/statistics/ranges.hpp"

#include <algorithm>

namespace a2av {

Estimate range_of(std::span<const double> figures, double error) {
  const auto [least, most] = std::ranges::minmax(figures);
  return {figures[0], least / (1 + error), most * (1 + error)};
}

Estimate ratio_range(std::span<const double> after, std::span<const double> before, double error) {
  std::vector<double> ratios;
  for (std::size_t set = 0; set < std::max(after.size(), before.size()); ++set) {
    const double earlier = of_set(before, set);
    ratios.push_back(earlier > 0 ? of_set(after, set) / earlier : 1);
  }
  const auto [least, most] = std::ranges::minmax(ratios);
  const auto widening = [&](double ratio) { return 1 + error * std::min(1.0, 4 * std::abs(1 - ratio)); };
  return {ratios[0], least / widening(least), most * widening(most)};
}

std::optional<Estimate> ratio_of_predictions(const Result& baseline, Id ours, const Result& other,
                                             Id theirs) {
  const ByModel* first = baseline.model();
  const ByModel* second = other.model();
  if (first == nullptr || second == nullptr || first->sets_identity != second->sets_identity ||
      ours >= first->totals.size() || theirs >= second->totals.size())
    return std::nullopt;
  auto [before, our_sockets] = first->totals[ours];
  auto [after, their_sockets] = second->totals[theirs];
  // A large simulation leaves out the last sets.
  const std::size_t shared = std::min(before.size(), after.size());
  if (shared == 0) return std::nullopt;
  before.resize(shared);
  after.resize(shared);
  // Which ranks share a socket is the same doubt on both sides only under the same placement.
  if (baseline.conditions[ours].placement != other.conditions[theirs].placement) {
    before.insert(before.end(), our_sockets.begin(), our_sockets.end());
    after.resize(before.size(), double{after[0]});
    after.insert(after.end(), their_sockets.begin(), their_sockets.end());
  }
  return ratio_range(after, before, first->error);
}

}  // namespace a2av
