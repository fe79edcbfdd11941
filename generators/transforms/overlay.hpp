#pragma once

#include <vector>

#include "generators/grid.hpp"

// A sparse pattern mostly moves data from one domain to another that lies over it, as from a model's grid to
// its nest. More ranks then cut the same overlay finer, and a rank keeps about as many partners as it had.
namespace a2av {

/// Whether under half of the pairs of its senders and receivers have a message.
bool is_sparse(const std::vector<Cell>& cells);

/// `cells` are by position in `group`, and the new ones are in world ranks. They keep the bytes exactly.
///
/// Along each axis, a rank's messages are taken to lie side by side in its tile, in the order of their
/// partners, each as wide as its share of the bytes. A message is cut wherever a new tile starts, at either
/// end.
std::vector<Cell> overlaid(const std::vector<Cell>& cells, const Group& group, const Grid& from,
                           const Grid& to);

}  // namespace a2av
