#include "generators/transforms/overlay.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace a2av {
namespace {

/// Along one axis, in new tiles.
struct Extent {
  double begin = 0;
  double end = 0;

  [[nodiscard]] Rank tile_at(double share) const { return static_cast<Rank>(std::lerp(begin, end, share)); }
};

/// Part of a message, between two new ranks.
struct Piece {
  Rank src = 0;
  Rank dst = 0;
  double share = 1;
};

/// One axis of the old grid.
struct OldAxis {
  Rank stride = 1;
  Rank tiles = 1;
  double new_per_old = 1;

  [[nodiscard]] Rank tile_of(Rank rank) const { return rank / stride % tiles; }
};

/// The part of its tile that a rank's bytes lie in, from 0 to 1. One that has less than a neighbour, and an
/// idle rank on its other side, is at the edge of the overlay. At the edge of the grid it takes under half to
/// show that.
Extent covered_part(const std::map<Rank, double>& bytes, Rank rank, const OldAxis& axis) {
  const bool first = axis.tile_of(rank) == 0;
  const bool last = axis.tile_of(rank) + 1 == axis.tiles;
  const auto of = [&](Rank other) { return bytes.contains(other) ? bytes.at(other) : 0; };
  const double below = first ? 0 : of(rank - axis.stride);
  const double above = last ? 0 : of(rank + axis.stride);
  const double own = of(rank);
  if (std::min(below, above) > 0 || below + above <= (first || last ? 2 : 1) * own) return {0, 1};
  return below == 0 ? Extent{1 - own / above, 1} : Extent{0, own / below};
}

/// Where each message lies in the tile of its `own` end.
std::vector<Extent> extents_of(const std::vector<Cell>& cells, const Group& group, const OldAxis& axis,
                               Rank Cell::*own, Rank Cell::*partner) {
  std::map<std::pair<Rank, Rank>, Extent> by_partner;
  for (const Cell& cell : cells)
    by_partner[{group[cell.*own], axis.tile_of(group[cell.*partner])}].end += static_cast<double>(cell.bytes);
  std::map<Rank, double> sums;
  for (auto& [key, extent] : by_partner) extent = {sums[key.first], sums[key.first] += extent.end};

  std::vector<Extent> extents;
  for (const Cell& cell : cells) {
    const Rank rank = group[cell.*own];
    const Extent covered = covered_part(sums, rank, axis);
    const auto place = [&](double before) {
      // Just inside the tile, so that rounding cannot reach its neighbour.
      const double within =
          std::clamp(std::lerp(covered.begin, covered.end, before / sums[rank]), 1e-8, 1 - 1e-8);
      return (axis.tile_of(rank) + within) * axis.new_per_old;
    };
    const Extent& bytes = by_partner[{rank, axis.tile_of(group[cell.*partner])}];
    extents.push_back({place(bytes.begin), place(bytes.end)});
  }
  return extents;
}

/// The shares of a message at which a new tile starts, and 1.
std::set<double> cuts_of(const Extent& sent, const Extent& received) {
  std::set cuts{1.0};
  for (const Extent& extent : {sent, received}) {
    for (Rank tile = extent.tile_at(0) + 1; tile < extent.end; ++tile)
      cuts.insert((tile - extent.begin) / (extent.end - extent.begin));
  }
  return cuts;
}

}  // namespace

bool is_sparse(const std::vector<Cell>& cells) {
  std::set<Rank> senders;
  std::set<Rank> receivers;
  for (const Cell& cell : cells) {
    senders.insert(cell.src);
    receivers.insert(cell.dst);
  }
  return 2 * cells.size() < senders.size() * receivers.size();
}

std::vector<Cell> overlaid(const std::vector<Cell>& cells, const Group& group, const Grid& from,
                           const Grid& to) {
  std::vector pieces(cells.size(), std::vector<Piece>(1));
  for (Rank axis = 0, old_stride = 1, stride = 1; axis < from.size();
       old_stride *= from[axis], stride *= to[axis], ++axis) {
    const OldAxis old{old_stride, from[axis], static_cast<double>(to[axis]) / from[axis]};
    const std::vector<Extent> sent = extents_of(cells, group, old, &Cell::src, &Cell::dst);
    const std::vector<Extent> received = extents_of(cells, group, old, &Cell::dst, &Cell::src);
    for (std::size_t id = 0; id < cells.size(); ++id) {
      std::vector<Piece> finer;
      for (double before = 0; const double cut : cuts_of(sent[id], received[id])) {
        const double middle = (before + cut) / 2;
        for (const auto& [src, dst, share] : pieces[id])
          finer.push_back({src + stride * sent[id].tile_at(middle),
                           dst + stride * received[id].tile_at(middle), share * (cut - before)});
        before = cut;
      }
      pieces[id] = std::move(finer);
    }
  }

  std::vector<Cell> cut;
  for (std::size_t id = 0; id < cells.size(); ++id) {
    double shares = 0;
    Bytes given = 0;
    for (const Piece& piece : pieces[id]) {
      shares += piece.share;
      const auto due = static_cast<Bytes>(std::round(shares * static_cast<double>(cells[id].bytes)));
      const Bytes until = &piece == &pieces[id].back() ? cells[id].bytes : std::min(due, cells[id].bytes);
      if (until > given) cut.push_back({piece.src, piece.dst, until - given});
      given = until;
    }
  }
  return cut;
}

}  // namespace a2av
