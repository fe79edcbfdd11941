// A mixture-of-experts layer: each rank sends each of its tokens to k different experts.

#include <algorithm>
#include <cmath>
#include <map>

#include "generators/families/families.hpp"

namespace a2av {
namespace {

/// Draws by popularity, without drawing one expert twice for a token.
class Router {
 public:
  Router(Rank experts, double skew) : ends_(experts) {
    double sum = 0;
    for (Rank expert = 0; expert < experts; ++expert) ends_[expert] = sum += std::pow(expert + 1.0, -skew);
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
  const Rank experts = recipe.experts.value_or(recipe.ranks);
  const Rank top_k = recipe.top_k.value_or(std::min<Rank>(2, experts));
  if (top_k > std::min<Rank>(experts, 64))
    fail_usage("--top-k can be from 1 to {}", std::min<Rank>(experts, 64));
  const double routes = static_cast<double>(recipe.tokens) * top_k;
  if (routes * recipe.ranks > static_cast<double>(max_cells))
    fail_usage("ranks x tokens x top-k is past the limit of 1,000,000,000; use fewer --tokens");

  Group by_popularity = whole_group(experts);
  random.shuffle(by_popularity);
  const Router router(experts, recipe.skew);
  Shape shape = empty_shape(recipe.ranks, std::min<double>(routes, recipe.ranks) * recipe.ranks);
  Group chosen;
  for (Rank src = 0; src < recipe.ranks; ++src) {
    std::map<Rank, double> tokens;
    for (std::uint64_t token = 0; token < recipe.tokens; ++token) {
      router.route(top_k, random, chosen);
      for (const Rank place : chosen)
        tokens[static_cast<Rank>(std::uint64_t{by_popularity[place]} * recipe.ranks / experts)] += 1;
    }
    for (const auto& [dst, count] : tokens) shape.shares.push_back({src, dst, count});
  }
  return shape;
}

}  // namespace a2av
