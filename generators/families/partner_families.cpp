// The families in which each rank has a few fixed partners.

#include <set>

#include "generators/families/families.hpp"
#include "generators/grid.hpp"

namespace a2av {

/// One cycle through all ranks, so that only a lone rank sends to itself.
Shape permutation_shape(const Recipe& recipe, Random& random) {
  Shape shape = empty_shape(recipe.ranks, recipe.ranks);
  Group cycle = whole_group(recipe.ranks);
  random.shuffle(cycle);
  for (Rank i = 0; i < recipe.ranks; ++i) shape.shares.push_back({cycle[i], cycle[(i + 1) % recipe.ranks]});
  sort_shares(shape);
  return shape;
}

Shape stencil_shape(const Recipe& recipe, Random& /*random*/) {
  const std::size_t dimensions = recipe.dimensions.value_or(recipe.grid.empty() ? 2 : recipe.grid.size());
  if (dimensions > max_grid_dimensions) fail_usage("--dimensions can be 1, 2 or 3");
  const Grid grid = recipe.grid.empty() ? similar_grid(Grid(dimensions, 1), recipe.ranks) : recipe.grid;
  require_grid_of(grid, recipe.ranks);
  if (grid.size() != dimensions)
    fail_usage("--grid {} does not have {} dimensions", grid_text(grid), dimensions);

  Shape shape = empty_shape(recipe.ranks, 2.0 * static_cast<double>(dimensions) * recipe.ranks);
  for (Rank src = 0; src < recipe.ranks; ++src) {
    std::set<Rank> neighbours;
    Rank stride = 1;
    for (const Rank extent : grid) {
      const Rank at = src / stride % extent;
      for (const Rank step : {Rank{1}, extent - 1})
        neighbours.insert(src - at * stride + (at + step) % extent * stride);
      stride *= extent;
    }
    if (recipe.ranks > 1) neighbours.erase(src);
    for (const Rank dst : neighbours) shape.shares.push_back({src, dst});
  }
  return shape;
}

}  // namespace a2av
