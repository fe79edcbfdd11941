// Balanced variants of a pattern, each with its total.

#include <algorithm>
#include <map>
#include <set>

#include "generators/transforms/variants.hpp"

namespace a2av {
namespace {

/// Every rank sends to the ranks at these distances above it, wrapping round. The first diagonal comes first.
Shape on_diagonals(Rank ranks, const std::vector<Rank>& distances, Bytes total) {
  const Bytes messages = std::min<Bytes>(total, Bytes{ranks} * distances.size());
  Shape shape = empty_shape(ranks, static_cast<double>(messages));
  for (Bytes i = 0; i < messages; ++i) {
    const auto src = static_cast<Rank>(i % ranks);
    shape.shares.push_back({src, (src + distances[i / ranks]) % ranks});
  }
  return shape;
}

/// Adds messages two at a time, and keeps the balance: two nearby ranks each send half of their first
/// message to the other's receiver.
void split_messages(Shape& shape, const std::vector<Rank>& distances, std::size_t messages) {
  const Rank ranks = shape.ranks;
  const std::set<Rank> used(distances.begin(), distances.end());
  Rank apart = 1;
  while (apart < ranks && (used.contains((distances[0] + apart) % ranks) ||
                           used.contains((distances[0] + ranks - apart) % ranks)))
    ++apart;
  Group lower;
  for (Rank rank = 0; rank + apart < ranks; ++rank) {
    if (rank / apart % 2 == 0) lower.push_back(rank);
  }
  const std::size_t pairs = std::min(lower.size(), (messages - std::min(messages, shape.shares.size())) / 2);
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const Rank a = lower[pair * lower.size() / pairs];
    const Rank b = a + apart;
    shape.shares[a].weight = shape.shares[b].weight = 0.5;
    shape.shares.push_back({a, shape.shares[b].dst, 0.5});
    shape.shares.push_back({b, shape.shares[a].dst, 0.5});
  }
}

/// Distances spread like those that the pattern's own bytes travel, so that about as many stay near home.
std::vector<Rank> typical_distances(const std::vector<Cell>& cells, Rank ranks, std::size_t count) {
  // 0, +1, -1, +2, -2, ... are places 0, 1, 2, 3, 4, ...
  const auto place_of = [&](Rank up) {
    return up <= ranks / 2 ? 2 * up - (up > 0 ? 1 : 0) : 2 * (ranks - up);
  };
  const auto distance_at = [&](Rank place) {
    return place % 2 == 1 ? (place + 1) / 2 : (ranks - place / 2) % ranks;
  };
  std::map<Rank, double> bytes_at;
  for (const Cell& cell : cells)
    bytes_at[place_of((cell.dst + ranks - cell.src) % ranks)] += static_cast<double>(cell.bytes);

  const double step = static_cast<double>(bytes_of(cells)) / static_cast<double>(count);
  std::vector<Rank> distances;
  Rank free = 0;
  double passed = 0;
  for (const auto& [place, bytes] : bytes_at) {
    for (passed += bytes;
         distances.size() < count && passed > (static_cast<double>(distances.size()) + 0.5) * step;) {
      free = std::min(std::max(free, place), static_cast<Rank>(ranks - (count - distances.size())));
      distances.push_back(distance_at(free++));
    }
  }
  return distances;
}

Shape balanced_shape(const std::vector<Cell>& cells, Rank ranks, Balance balance) {
  if (balance == Balance::pairs || cells.empty()) {
    Shape shape = shape_of(cells, ranks);
    for (Share& share : shape.shares) share.weight = 1;
    return shape;
  }
  if (balance == Balance::dense) return on_diagonals(ranks, whole_group(ranks), bytes_of(cells));
  const auto distances = typical_distances(cells, ranks, std::max<std::size_t>(1, cells.size() / ranks));
  Shape shape = on_diagonals(ranks, distances, bytes_of(cells));
  split_messages(shape, distances, cells.size());
  return shape;
}

}  // namespace

Trace with_balance(const Trace& trace, Balance balance) {
  Trace variant = begin_variant(trace, fmt::format("balanced {}", name_in(balance_names, balance)));
  for (Pattern& pattern : variant.patterns) {
    Shape shape = balanced_shape(pattern.cells, static_cast<Rank>(trace.group_of(pattern).size()), balance);
    sort_shares(shape);
    pattern.cells = to_cells(shape, pattern.cells.bytes());
  }
  fit_forms(variant);
  return variant;
}

}  // namespace a2av
