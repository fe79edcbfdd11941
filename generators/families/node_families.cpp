// Two patterns with the same bytes, messages and senders, which differ only in how they load the nodes.
// With R ranks per node, 2R ranks each send to R others, all off-node.

#include "generators/families/families.hpp"

namespace a2av {
namespace {

Shape empty_node_shape(const Recipe& recipe) {
  const Rank size = node_size(recipe);
  if (recipe.ranks % size != 0 || recipe.ranks / size < 2) {
    fail_usage(
        "this family needs at least two whole nodes: --ranks must be 2 or more times --ranks-per-node ({})",
        size);
  }
  return empty_shape(recipe.ranks, 2.0 * size * size);
}

/// Every rank of one block of `size` ranks sends to every rank of another.
void connect_blocks(Shape& shape, Rank size, Rank from, Rank to) {
  for (Rank src = from * size; src < (from + 1) * size; ++src) {
    for (Rank dst = to * size; dst < (to + 1) * size; ++dst) shape.shares.push_back({src, dst});
  }
}

}  // namespace

Rank node_size(const Recipe& recipe) {
  if (recipe.ranks_per_node) return *recipe.ranks_per_node;
  if (recipe.ranks % 4 == 0) return recipe.ranks / 4;
  return recipe.ranks % 2 == 0 ? recipe.ranks / 2 : 1;
}

Shape node_unbalanced_shape(const Recipe& recipe, Random& /*random*/) {
  Shape shape = empty_node_shape(recipe);
  connect_blocks(shape, node_size(recipe), 0, 1);
  connect_blocks(shape, node_size(recipe), 1, 0);
  return shape;
}

Shape node_balanced_shape(const Recipe& recipe, Random& /*random*/) {
  Shape shape = empty_node_shape(recipe);
  const Rank size = node_size(recipe);
  const Rank nodes = recipe.ranks / size;
  if (nodes == 4 && size % 2 == 0) {
    // The ISC21 coding challenge's own wiring, in half nodes: each node's first half sends to these two.
    constexpr std::array<std::array<Rank, 2>, 4> targets{{{2, 4}, {5, 6}, {7, 0}, {1, 3}}};
    for (Rank node = 0; node < nodes; ++node) {
      for (const Rank half : targets[node]) connect_blocks(shape, size / 2, 2 * node, half);
    }
  } else {
    // Each message goes to the next rank in turn, dealt over the nodes, that is not on its sender's.
    std::uint64_t turn = 0;
    for (Rank sender = 0; sender < 2 * size; ++sender) {
      const Rank node = sender % nodes;
      for (Rank sent = 0; sent < size; ++turn) {
        const auto dst_node = static_cast<Rank>(turn % nodes);
        if (dst_node == node) continue;
        shape.shares.push_back(
            {node * size + sender / nodes, dst_node * size + static_cast<Rank>(turn / nodes % size)});
        ++sent;
      }
    }
  }
  sort_shares(shape);
  return shape;
}

}  // namespace a2av
