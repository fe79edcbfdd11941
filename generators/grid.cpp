#include "generators/grid.hpp"

#include <cmath>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

std::vector<Grid> factorisations(Rank ranks, std::size_t dimensions) {
  if (dimensions == 1) return {{ranks}};
  std::vector<Grid> grids;
  for (Rank extent = 1; extent <= ranks; ++extent) {
    if (ranks % extent != 0) continue;
    for (Grid rest : factorisations(ranks / extent, dimensions - 1)) {
      rest.insert(rest.begin(), extent);
      grids.push_back(std::move(rest));
    }
  }
  return grids;
}

}  // namespace

Grid parse_grid(std::string_view text) {
  Grid grid;
  double ranks = 1;
  const std::string lower = lowercase(text);
  for (const std::string_view part : split(lower, 'x')) {
    const double extent = as_number(part).value_or(0);
    ranks *= extent;
    if (extent < 1 || extent != std::floor(extent) || ranks > max_ranks ||
        grid.size() == max_grid_dimensions) {
      fail("{} is not a grid such as 8x8, of up to 3 dimensions and {}", excerpt(text),
           count_of(max_ranks, "rank"));
    }
    grid.push_back(static_cast<Rank>(extent));
  }
  return grid;
}

std::string grid_text(const Grid& grid) {
  std::vector<std::string> extents;
  for (const Rank extent : grid) extents.push_back(std::to_string(extent));
  return join(extents, "x");
}

Rank ranks_in(const Grid& grid) {
  return std::accumulate(grid.begin(), grid.end(), Rank{1}, std::multiplies());
}

void require_grid_of(const Grid& grid, Rank ranks) {
  if (ranks_in(grid) != ranks)
    fail_usage("the grid {} has {}, not {}", grid_text(grid), count_of(ranks_in(grid), "rank"), ranks);
}

Grid similar_grid(const Grid& model, Rank ranks, bool squarest) {
  Grid best;
  double least = INFINITY;
  for (const Grid& grid : factorisations(ranks, model.size())) {
    double distortion = 0;
    for (std::size_t i = 0; i < grid.size(); ++i)
      distortion += std::pow(std::log(static_cast<double>(grid[i]) / model[i]), 2) +
                    (squarest ? 1e-6 * std::pow(std::log(grid[i]), 2) : 0);
    if (distortion >= least - 1e-9) continue;
    best = grid;
    least = distortion;
  }
  return best;
}

}  // namespace a2av
