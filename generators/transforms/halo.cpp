#include "generators/transforms/halo.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "core/base/machine.hpp"
#include "core/trace/trace.hpp"

namespace a2av {
namespace {

/// Those of a cube.
constexpr std::size_t most_neighbours = 26;

using Offset = std::array<std::int64_t, max_grid_dimensions>;

/// Along an axis of two ranks both ways lead to the same one, so a periodic grid takes one of them.
Offset offset_of(const Cell& cell, const Grid& grid, bool periodic) {
  Offset offset{};
  for (Rank axis = 0, stride = 1; axis < grid.size(); stride *= grid[axis++]) {
    const std::int64_t extent = grid[axis];
    std::int64_t& step = offset[axis] = cell.dst / stride % extent - cell.src / stride % extent;
    if (periodic && 2 * step > extent) step -= extent;
    if (periodic && 2 * step <= -extent) step += extent;
  }
  return offset;
}

bool is_one_step(const Offset& offset) {
  return std::ranges::all_of(offset, [](std::int64_t step) { return std::abs(step) <= 1; });
}

/// Whether no rank sends to half of the others, or receives from half.
bool has_few_partners(const std::vector<Cell>& cells, Rank ranks) {
  std::vector<Rank> partners(2 * std::size_t{ranks});
  for (const Cell& cell : cells) {
    ++partners[cell.src];
    ++partners[ranks + cell.dst];
  }
  return 2 * std::ranges::max(partners) < ranks;
}

/// A new message, and the old one that it copies.
struct Copy {
  Cell made;
  Cell model;
};

std::optional<Copy> copy_for(Rank rank, const Offset& offset, const Grid& from, const Grid& to,
                             bool periodic) {
  Copy copy{{rank, 0}, {}};
  for (Rank axis = 0, old_stride = 1, stride = 1; axis < to.size();
       old_stride *= from[axis], stride *= to[axis], ++axis) {
    const std::int64_t step = offset[axis];
    const std::int64_t own = rank / stride % to[axis];
    // The ranks from `first` on have such a neighbour, all but `lacking`.
    const std::int64_t first = periodic ? 0 : std::max<std::int64_t>(0, -step);
    const std::int64_t lacking = periodic ? 0 : std::abs(step);
    const std::int64_t senders = to[axis] - lacking;
    if (own < first || own >= first + senders) return std::nullopt;
    const std::int64_t model = first + (2 * (own - first) + 1) * (from[axis] - lacking) / (2 * senders);
    const auto reached = [&](std::int64_t place, Rank extent) {
      return static_cast<Rank>((place + step + extent) % extent);
    };
    copy.made.dst += stride * reached(own, to[axis]);
    copy.model.src += old_stride * static_cast<Rank>(model);
    copy.model.dst += old_stride * reached(model, from[axis]);
  }
  return copy;
}

}  // namespace

bool wraps_around(const std::vector<Cell>& cells, const Grid& grid) {
  const auto is_near = [&](bool periodic) {
    return std::ranges::all_of(
        cells, [&](const Cell& cell) { return is_one_step(offset_of(cell, grid, periodic)); });
  };
  return is_near(true) && !is_near(false);
}

std::optional<std::vector<Cell>> halo_on(const std::vector<Cell>& cells, const Grid& from, const Grid& to,
                                         bool periodic) {
  const bool on_line = from.size() == 1;
  std::set<Offset> offsets;
  for (const Cell& cell : cells) offsets.insert(offset_of(cell, from, periodic));
  if (on_line ? to[0] < from[0] || offsets.size() > most_neighbours || !has_few_partners(cells, from[0])
              : !std::ranges::all_of(offsets, is_one_step))
    return std::nullopt;
  const Rank ranks = ranks_in(to);
  require_memory(2.0 * sizeof(Cell) * ranks * static_cast<double>(offsets.size()), "the rescaled trace");
  const auto pair_of = [](const Cell& cell) { return std::pair(cell.src, cell.dst); };
  std::vector<Cell> made;
  for (Rank rank = 0; rank < ranks; ++rank) {
    for (const Offset& offset : offsets) {
      const std::optional<Copy> copy = copy_for(rank, offset, from, to, periodic);
      if (!copy || (copy->made.dst == rank && offset != Offset{})) continue;
      const auto model = std::ranges::lower_bound(cells, pair_of(copy->model), {}, pair_of);
      if (model != cells.end() && pair_of(*model) == pair_of(copy->model))
        made.push_back({rank, copy->made.dst, model->bytes});
    }
  }
  normalise(made);
  return made;
}

}  // namespace a2av
