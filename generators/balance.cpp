// Balanced variants of a pattern, each with its total.

#include <algorithm>
#include <map>
#include <set>

#include "generators/variants.hpp"

namespace a2av {
namespace {

/// Every rank sends to the ranks at these distances above it, wrapping round.
std::vector<Cell> on_diagonals(Rank ranks, const std::vector<Rank>& distances, Bytes total) {
  const Bytes messages = std::min<Bytes>(total, Bytes{ranks} * distances.size());
  Shape shape = empty_shape(ranks, static_cast<double>(messages));
  for (Bytes i = 0; i < messages; ++i) {
    const auto src = static_cast<Rank>(i % ranks);
    shape.shares.push_back({src, (src + distances[i / ranks]) % ranks});
  }
  sort_shares(shape);
  return to_cells(shape, total);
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

std::vector<Cell> balanced(const std::vector<Cell>& cells, Rank ranks, Balance balance) {
  const Bytes total = bytes_of(cells);
  if (balance == Balance::dense) return on_diagonals(ranks, whole_group(ranks), total);
  if (balance == Balance::ranks) {
    const std::size_t per_rank = std::max<std::size_t>(1, (cells.size() + ranks / 2) / ranks);
    return on_diagonals(ranks, typical_distances(cells, ranks, per_rank), total);
  }
  Shape shape = shape_of(cells, ranks);
  for (Share& share : shape.shares) share.weight = 1;
  return to_cells(shape, total);
}

}  // namespace

Trace with_balance(const Trace& trace, Balance balance) {
  Trace variant = begin_variant(trace, fmt::format("balanced {}", name_in(balance_names, balance)));
  for (Pattern& pattern : variant.patterns) {
    pattern.cells = balanced(pattern.cells, static_cast<Rank>(trace.group_of(pattern).size()), balance);
  }
  fit_forms(variant);
  return variant;
}

}  // namespace a2av
