#pragma once

#include <optional>
#include <vector>

#include "generators/grid.hpp"

// In a halo each rank sends to its neighbours. On other ranks it has the same neighbours, and the same
// messages as long as its part of the domain is as large.
namespace a2av {

/// Whether the messages reach around the ends of the grid. `cells` are in world ranks.
bool wraps_around(const std::vector<Cell>& cells, const Grid& grid);

/// None unless `cells` are a halo. Each new message is a copy of the old one that goes the same way, and lies
/// at the same place in the domain.
///
/// On a grid, a neighbour is one step away along each axis. On a line the application's grid is not known, so
/// it is any of a few distances, and that serves only for more ranks.
std::optional<std::vector<Cell>> halo_on(const std::vector<Cell>& cells, const Grid& from, const Grid& to,
                                         bool periodic);

}  // namespace a2av
