// A mixture-of-experts layer: each rank sends each of its tokens to k different experts.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "generators/families/families.hpp"

namespace a2av {
namespace {

/// With it the busiest of 64 experts, at top-8, has 4 times its share: the median of OLMoE's layers.
constexpr double real_skew = 0.55;

/// Draws by popularity, without drawing one expert twice for a token.
class Router {
 public:
  explicit Router(std::vector<double> popularity) : ends_(std::move(popularity)) {
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  }

  /// `chosen` comes back sorted.
  void route(Rank top_k, Random& random, Group& chosen) const {
    chosen.clear();
    for (double left = ends_.back(); chosen.size() < top_k;) {
      double point = random.uniform() * left;
      for (const Rank taken : chosen) point += point >= ends_[taken] - width(taken) ? width(taken) : 0;
      auto expert =
          static_cast<Rank>(std::upper_bound(ends_.begin(), ends_.end() - 1, point) - ends_.begin());
      // Rounding can land on one that is taken.
      while (std::ranges::binary_search(chosen, expert))
        expert = (expert + 1) % static_cast<Rank>(ends_.size());
      chosen.insert(std::ranges::lower_bound(chosen, expert), expert);
      left = std::max(0.0, left - width(expert));
    }
  }

 private:
  [[nodiscard]] double width(Rank expert) const {
    return ends_[expert] - (expert == 0 ? 0 : ends_[expert - 1]);
  }

  std::vector<double> ends_;
};

}  // namespace

Shape experts_shape(const Recipe& recipe, Random& random) {
  const bool measured = !recipe.loads.empty();
  std::vector<double> popularity =
      measured ? recipe.loads[recipe.call / recipe.moving] : std::vector<double>();
  const Rank experts =
      measured ? static_cast<Rank>(popularity.size()) : recipe.experts.value_or(recipe.ranks);
  const Rank top_k = recipe.top_k.value_or(std::min<Rank>(2, experts));
  if (top_k > std::min<Rank>(experts, 64))
    fail_usage("--top-k can be from 1 to {}", std::min<Rank>(experts, 64));
  const double routes = static_cast<double>(recipe.tokens) * top_k;
  if (routes * recipe.ranks > static_cast<double>(max_cells))
    fail_usage("ranks x tokens x top-k is past the limit of 1,000,000,000; use fewer --tokens");

  Group expert_at = whole_group(experts);
  if (!measured) random.shuffle(expert_at);
  while (popularity.size() < experts)
    popularity.push_back(
        std::pow(static_cast<double>(popularity.size() + 1), -recipe.skew.value_or(real_skew)));
  // It goes on by a rank's experts, so that it changes ranks.
  Rank& hottest =
      expert_at[static_cast<std::size_t>(std::ranges::max_element(popularity) - popularity.begin())];
  const std::uint64_t moved = recipe.call % recipe.moving * ((experts - 1) / recipe.ranks + 1);
  std::swap(hottest, *std::ranges::find(expert_at, (hottest + moved) % experts));
  const Router router(std::move(popularity));
  // Measured loads already show that no token takes an expert twice. Drawing so again would flatten them.
  const Rank at_once = measured ? 1 : top_k;
  Random of_call(recipe.seed + recipe.call);
  Shape shape = empty_shape(recipe.ranks, std::min<double>(routes, recipe.ranks) * recipe.ranks);
  Group chosen;
  for (Rank src = 0; src < recipe.ranks; ++src) {
    std::map<Rank, double> tokens;
    for (std::uint64_t token = 0; token < recipe.tokens * (top_k / at_once); ++token) {
      router.route(at_once, recipe.call == 0 ? random : of_call, chosen);
      for (const Rank place : chosen)
        tokens[static_cast<Rank>(std::uint64_t{expert_at[place]} * recipe.ranks / experts)] += 1;
    }
    for (const auto& [dst, count] : tokens) shape.shares.push_back({src, dst, count});
  }
  return shape;
}

}  // namespace a2av
