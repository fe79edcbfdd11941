#pragma once

#include <array>
#include <vector>

#include "core/base/ids.hpp"
#include "core/base/named.hpp"

namespace a2av {

enum class Side { send, recv, both };
inline constexpr auto side_names =
    std::to_array<Named<Side>>({{"send", Side::send}, {"recv", Side::recv}, {"both", Side::both}});

struct Share {
  Rank src = 0;
  Rank dst = 0;
  double weight = 1;
};

/// A pattern before it has a size: which pairs talk, and how much relative to each other.
struct Shape {
  Rank ranks = 0;
  std::vector<Share> shares{};  ///< distinct pairs, ordered by sender, then receiver
  /// A higher imbalance raises this many ranks together. With 0 it follows a power law down the ranks' loads.
  Rank hot_ranks = 0;
};

/// Reserves room for `messages`, or refuses them if they are past the limit or the memory.
Shape empty_shape(Rank ranks, double messages);
void sort_shares(Shape& shape);
Shape shape_of(const std::vector<Cell>& cells, Rank ranks);
void transpose(Shape& shape);

/// Shares out exactly `total` bytes, at least 1 to each pair and the rest by weight. Rounding errors are
/// carried along both rows and columns, so that no rank's load is off by more than a few bytes.
std::vector<Cell> to_cells(const Shape& shape, Bytes total);

}  // namespace a2av
