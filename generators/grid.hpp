#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av {

/// The extents of a process grid, first dimension fastest.
using Grid = std::vector<Rank>;
inline constexpr std::size_t max_grid_dimensions = 3;

/// "8x8"
Grid parse_grid(std::string_view text);
std::string grid_text(const Grid& grid);
Rank ranks_in(const Grid& grid);
/// Throws a UsageError unless the grid has that many ranks.
void require_grid_of(const Grid& grid, Rank ranks);

/// The grid of `ranks` whose proportions are nearest to those of `model`. Of several, the first, or the
/// `squarest`, as an application would choose.
Grid similar_grid(const Grid& model, Rank ranks, bool squarest = false);

}  // namespace a2av
