#include "tools/cli/recipe.hpp"

#include <algorithm>

#include "core/base/units.hpp"
#include "generators/families/expert_loads.hpp"
#include "generators/grid.hpp"
#include "tools/cli/commands.hpp"

namespace a2av::cli {
namespace {

auto from_zero_to(double most) {
  return [most](std::string_view text) {
    const double value = parse_number(text);
    if (value < 0 || value > most) fail("it can be from 0 to {}", most);
    return value;
  };
}

}  // namespace

std::vector<Flag> family_flags() {
  return {
      {"distribution", "NAME", "random: uniform (default), normal or lognormal"},
      {"spread", "F", "random: the sizes' deviation over their mean (default: 0.5)"},
      {"hot", "N",
       "hotspot, bimodal: how many ranks are heavy (default: 1/16 and 1/4 of them, or fewer if the imbalance "
       "needs it)"},
      {"active", "N",
       "fan-out, fan-in: the few (default: 1/8 of the ranks); subset: those that take part (default: half)"},
      {"active-nodes", "N", "subset: the nodes that take part"},
      {"ranks-per-node", "N", "subset and the node families (default for those: a quarter of the ranks)"},
      {"grid", "XxY", "stencil: the grid, x fastest"},
      {"dimensions", "N", "stencil: 1, 2 (default) or 3, on the squarest grid"},
      {"experts", "N", "experts: how many there are (default: one per rank)"},
      {"top-k", "K", "experts: how many each token goes to (default: 2)"},
      {"tokens", "N", "experts: tokens per rank (default: 1024)"},
      {"skew", "S", "zipf, experts: the exponent of the power law (default: 1, and for experts 0.55)"},
      {"loads", "FILE", "experts: a table of tokens by expert, in the place of --experts and --skew"},
      {"moving-hot", "N", "experts: make N calls, in each of which the hottest expert is on the next rank"}};
}

void check_family_flags(const Arguments& arguments, const Family* family) {
  std::vector<Flag> flags = family_flags();
  flags.push_back({"density", "", ""});
  for (const Flag& flag : flags) {
    if (!arguments.has(flag.name) ||
        (family != nullptr && std::ranges::count(words(family->flags), flag.name) > 0))
      continue;
    if (family != nullptr && flag.name == "ranks-per-node")
      continue;  // any family's trace can name its nodes
    fail_usage("--{} does not apply to {}; see `a2av generate --list`", flag.name,
               family == nullptr ? "a trace" : family->name);
  }
}

Recipe read_recipe(const Arguments& arguments, std::optional<Rank> ranks) {
  Recipe recipe;
  recipe.grid = arguments.get("grid", parse_grid).value_or(Grid());
  if (recipe.grid.empty() && !ranks) fail_usage("--ranks is required; see --help");
  recipe.ranks = ranks.value_or(ranks_in(recipe.grid));
  recipe.side = arguments.get("side", one_of(side_names)).value_or(recipe.side);
  recipe.seed = arguments.get("seed", parse_count).value_or(recipe.seed);
  recipe.distribution =
      arguments.get("distribution", one_of(distribution_names)).value_or(recipe.distribution);
  recipe.spread = arguments.get("spread", from_zero_to(100)).value_or(recipe.spread);
  recipe.hot = arguments.get("hot", parse_rank_count);
  recipe.active = arguments.get("active", parse_rank_count);
  recipe.active_nodes = arguments.get("active-nodes", parse_rank_count);
  recipe.ranks_per_node = arguments.get("ranks-per-node", parse_rank_count);
  recipe.dimensions = arguments.get("dimensions", above_zero(parse_count));
  recipe.experts = arguments.get("experts", parse_rank_count);
  recipe.top_k = arguments.get("top-k", parse_rank_count);
  recipe.tokens = arguments.get("tokens", above_zero(parse_count)).value_or(recipe.tokens);
  recipe.skew = arguments.get("skew", from_zero_to(10));
  recipe.moving = arguments.get("moving-hot", parse_rank_count).value_or(1);
  if (const auto path = arguments.text("loads")) {
    if (recipe.experts || recipe.skew) fail_usage("--loads takes the place of --experts and --skew");
    recipe.loads = parse_expert_loads(read_text(*path), *path);
  }
  return recipe;
}

double parse_density(std::string_view text) {
  const double density = trim(text).ends_with('%') ? parse_percent(text) : parse_number(text);
  if (density <= 0 || density > 1)
    fail("it is the share of cells that are not empty: above 0, and at most 1");
  return density;
}

}  // namespace a2av::cli
