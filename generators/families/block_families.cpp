// The families in which some senders each talk to some receivers: all of them, or a share set by --density.

#include <algorithm>
#include <cmath>
#include <set>

#include "generators/families/families.hpp"

namespace a2av {
namespace {

Rank at_most_ranks(const Recipe& recipe, std::optional<Rank> asked, std::string_view flag, Rank otherwise) {
  if (asked && *asked > recipe.ranks)
    fail_usage("--{} can be from 1 to {}, the number of ranks", flag, recipe.ranks);
  return asked.value_or(std::max<Rank>(otherwise, 1));
}

/// The first `senders` to the first `receivers`. When thinned, every sender keeps as many pairs as the next,
/// and every receiver too, give or take one, so that thinning alone unbalances nothing.
Shape block(const Recipe& recipe, Rank senders, Rank receivers, Random& random) {
  if (senders > receivers) {
    Shape shape = block(recipe, receivers, senders, random);
    transpose(shape);
    return shape;
  }
  const auto kept = static_cast<Rank>(std::llround(recipe.density * receivers));
  if (kept == 0)
    fail_usage("--density {:g} is out of reach: it can be from {:.3g} to 1 here", recipe.density,
               1.0 / receivers);
  Shape shape = empty_shape(recipe.ranks, static_cast<double>(senders) * kept);
  Group starts = whole_group(senders);
  Group targets = whole_group(receivers);
  Group offsets = whole_group(receivers);
  if (kept < receivers) {
    random.shuffle(starts);
    random.shuffle(targets);
    if (senders == receivers) random.shuffle(offsets);
  }
  for (Rank src = 0; src < senders; ++src) {
    const std::uint64_t start =
        kept == receivers ? 0 : std::uint64_t{starts[src]} * (senders == receivers ? 1 : kept);
    for (Rank i = 0; i < kept; ++i) shape.shares.push_back({src, targets[(start + offsets[i]) % receivers]});
  }
  sort_shares(shape);
  return shape;
}

/// Weighs the ranks on the side that was asked for. Receivers count down from the last if senders are
/// weighed too, so that the heaviest cell is not a message to self.
template <class Load>
void weigh(Shape& shape, const Recipe& recipe, Load load) {
  std::vector<double> loads;
  for (Rank rank = 0; rank < recipe.ranks; ++rank) loads.push_back(load(rank));
  for (Share& share : shape.shares) {
    if (recipe.side != Side::recv) share.weight *= loads[share.src];
    if (recipe.side != Side::send)
      share.weight *= loads[recipe.side == Side::both ? recipe.ranks - 1 - share.dst : share.dst];
  }
}

/// `order` lists the ranks, the first `hot` of which carry `factor` times as much.
Shape two_levels(const Recipe& recipe, Random& random, const Group& order, Rank hot, double factor) {
  Shape shape = block(recipe, recipe.ranks, recipe.ranks, random);
  const std::set<Rank> heavy(order.begin(), order.begin() + hot);
  weigh(shape, recipe, [&](Rank rank) { return heavy.contains(rank) ? factor : 1; });
  shape.hot_ranks = hot;
  return shape;
}

/// A share of the ranks, or fewer if the light ones would otherwise be left with next to nothing.
Rank hot_ranks(const Recipe& recipe, double one_in) {
  const double peak = std::max(recipe.peak_imbalance, recipe.imbalance.value_or(1));
  return at_most_ranks(recipe, recipe.hot, "hot",
                       static_cast<Rank>(recipe.ranks / std::max(one_in, 1.25 * peak)));
}

double draw_size(const Recipe& recipe, Random& random) {
  switch (recipe.distribution) {
    case Distribution::uniform: return 1 + recipe.spread * std::sqrt(3.0) * (2 * random.uniform() - 1);
    case Distribution::normal: return 1 + recipe.spread * random.normal();
    default: return std::exp(std::sqrt(std::log1p(recipe.spread * recipe.spread)) * random.normal());
  }
}

}  // namespace

Shape uniform_shape(const Recipe& recipe, Random& random) {
  return block(recipe, recipe.ranks, recipe.ranks, random);
}

Shape random_shape(const Recipe& recipe, Random& random) {
  constexpr double max_bounded_spread = 0.577;  // where the uniform distribution reaches 0
  if (recipe.distribution != Distribution::lognormal && recipe.spread > max_bounded_spread) {
    fail_usage("--spread can be from 0 to {} for this distribution; lognormal has no limit",
               max_bounded_spread);
  }
  Shape shape = uniform_shape(recipe, random);
  for (Share& share : shape.shares) {
    for (share.weight = 0; share.weight <= 0;) share.weight = draw_size(recipe, random);
  }
  return shape;
}

Shape hotspot_shape(const Recipe& recipe, Random& random) {
  return two_levels(recipe, random, whole_group(recipe.ranks), hot_ranks(recipe, 16), 5);
}

Shape bimodal_shape(const Recipe& recipe, Random& random) {
  Group order = whole_group(recipe.ranks);
  random.shuffle(order);
  return two_levels(recipe, random, order, hot_ranks(recipe, 4), 3);
}

Shape zipf_shape(const Recipe& recipe, Random& random) {
  Shape shape = uniform_shape(recipe, random);
  weigh(shape, recipe, [&](Rank rank) { return std::pow(rank + 1.0, -recipe.skew.value_or(1)); });
  return shape;
}

Shape fan_out_shape(const Recipe& recipe, Random& random) {
  return block(recipe, at_most_ranks(recipe, recipe.active, "active", recipe.ranks / 8), recipe.ranks,
               random);
}

Shape fan_in_shape(const Recipe& recipe, Random& random) {
  return block(recipe, recipe.ranks, at_most_ranks(recipe, recipe.active, "active", recipe.ranks / 8),
               random);
}

Shape subset_shape(const Recipe& recipe, Random& random) {
  Rank active = at_most_ranks(recipe, recipe.active, "active", (recipe.ranks + 1) / 2);
  if (recipe.active_nodes) {
    if (recipe.active || !recipe.ranks_per_node)
      fail_usage("--active-nodes goes with --ranks-per-node, and without --active");
    const Rank nodes = (recipe.ranks - 1) / *recipe.ranks_per_node + 1;
    if (*recipe.active_nodes > nodes)
      fail_usage("--active-nodes can be from 1 to {}, the number of nodes", nodes);
    active = std::min(recipe.ranks, *recipe.active_nodes * *recipe.ranks_per_node);
  }
  return block(recipe, active, active, random);
}

}  // namespace a2av
