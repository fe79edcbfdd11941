#include "generators/transforms/rescale.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "core/base/machine.hpp"
#include "core/base/units.hpp"
#include "core/trace/rest_steps.hpp"
#include "generators/transforms/destinations.hpp"
#include "generators/transforms/halo.hpp"
#include "generators/transforms/overlay.hpp"
#include "generators/transforms/variants.hpp"

namespace a2av {
namespace {

__extension__ using Wide = unsigned __int128;

/// A new rank, or a position in a new group, that takes part of an old rank. An old rank's parts add up to
/// the number of new ranks.
struct Heir {
  Rank rank = 0;
  std::uint64_t part = 1;
};
using Heirs = std::vector<Heir>;

Heirs heirs_of(Rank rank, const Grid& from, const Grid& to) {
  Heirs heirs{{}};
  Rank stride = 1;
  for (std::size_t axis = 0; axis < from.size(); rank /= from[axis], stride *= to[axis], ++axis) {
    // In units that make both tilings whole: an old tile is to[axis] long, and a new one from[axis].
    const std::uint64_t begin = std::uint64_t{rank % from[axis]} * to[axis];
    const std::uint64_t end = begin + to[axis];
    Heirs along;
    for (std::uint64_t tile = begin / from[axis]; tile * from[axis] < end; ++tile) {
      const std::uint64_t overlap =
          std::min(end, (tile + 1) * from[axis]) - std::max(begin, tile * from[axis]);
      for (const Heir& heir : heirs)
        along.push_back({heir.rank + static_cast<Rank>(tile) * stride, heir.part * overlap});
    }
    heirs = std::move(along);
  }
  return heirs;
}

struct NewGroup {
  Group ranks;
  std::vector<Heirs> heirs;                  ///< per old position, as new positions
  std::unordered_map<Rank, Rank> positions;  ///< of the heirs of its ranks; empty if it has others
};

/// Every so many ranks of a line, as a program's ranks for one task or a grid's column are. On more ranks
/// such a group goes on in the same steps. None for any other.
std::optional<NewGroup> continued_group(const Group& group, const Rescaling& rescaling) {
  const auto members = static_cast<Rank>(group.size());
  const Rank stride = rescaling.from[0] / members;
  if (!rescaling.by_kind || rescaling.from.size() > 1 || rescaling.ranks < rescaling.from[0] || members < 2 ||
      stride < 2 || rescaling.from[0] % members != 0 || rescaling.ranks % stride != 0)
    return std::nullopt;
  NewGroup result;
  for (Rank position = 0; position < members; ++position) {
    if (group[position] != group[0] + position * stride) return std::nullopt;
    for (Heir& heir : result.heirs.emplace_back(heirs_of(position, {members}, {rescaling.ranks / stride})))
      heir.part *= stride;
  }
  for (Rank rank = group[0]; rank < rescaling.ranks; rank += stride) result.ranks.push_back(rank);
  return result;
}

/// The heirs of a group's ranks, in rising order if the group's were, and otherwise as they first appear.
NewGroup rescale_group(const Group& group, const Rescaling& rescaling) {
  if (auto continued = continued_group(group, rescaling)) return std::move(*continued);
  NewGroup result;
  std::unordered_map<Rank, Rank>& positions = result.positions;
  for (const Rank rank : group) {
    for (const Heir& heir : result.heirs.emplace_back(heirs_of(rank, rescaling.from, rescaling.to))) {
      if (positions.try_emplace(heir.rank).second) result.ranks.push_back(heir.rank);
    }
  }
  if (std::ranges::is_sorted(group)) std::ranges::sort(result.ranks);
  for (Rank position = 0; position < result.ranks.size(); ++position)
    positions[result.ranks[position]] = position;
  for (Heirs& heirs : result.heirs) {
    for (Heir& heir : heirs) heir.rank = positions[heir.rank];
  }
  return result;
}

/// Exact to the byte, and a symmetric matrix stays symmetric.
void share_out(const Cell& cell, const NewGroup& group, Wide whole, std::vector<Cell>& cells) {
  const bool mirrored = cell.src > cell.dst;
  const Heirs& lower = group.heirs[std::min(cell.src, cell.dst)];
  const Heirs& upper = group.heirs[std::max(cell.src, cell.dst)];
  Wide owed = 0;
  for (const Heir& a : lower) {
    for (const Heir& b : upper) {
      const Wide exact = Wide{cell.bytes} * a.part * b.part;
      // What rounding leaves of a message to self goes to the diagonal, where it breaks no symmetry.
      const bool collects = cell.src != cell.dst || a.rank == b.rank;
      const auto bytes = static_cast<Bytes>((exact + (collects ? owed : 0)) / whole);
      owed = owed + exact - bytes * whole;
      if (bytes > 0) cells.push_back({mirrored ? b.rank : a.rank, mirrored ? a.rank : b.rank, bytes});
    }
  }
}

std::vector<Cell> rescale_cells(const std::vector<Cell>& old_cells, const NewGroup& group, Rank ranks) {
  double pairs = 0;
  for (const Cell& cell : old_cells)
    pairs += static_cast<double>(group.heirs[cell.src].size() * group.heirs[cell.dst].size());
  require_few_cells(pairs, ranks);
  require_memory(2 * sizeof(Cell) * std::min(pairs, static_cast<double>(bytes_of(old_cells))),
                 "the rescaled trace");
  std::vector<Cell> cells;
  for (const Cell& cell : old_cells) share_out(cell, group, Wide{ranks} * ranks, cells);
  normalise(cells);
  cells.shrink_to_fit();
  return cells;
}

std::vector<Cell> overlaid_cells(const std::vector<Cell>& old_cells, const Group& old_group,
                                 const NewGroup& group, const Rescaling& rescaling) {
  const double heirs = static_cast<double>(group.ranks.size()) / static_cast<double>(old_group.size());
  require_memory(16 * sizeof(Cell) * heirs * static_cast<double>(old_cells.size()), "the rescaled trace");
  std::vector<Cell> cells = overlaid(old_cells, old_group, rescaling.from, rescaling.to);
  for (Cell& cell : cells) cell = {group.positions.at(cell.src), group.positions.at(cell.dst), cell.bytes};
  normalise(cells);
  return cells;
}

void scale_exactly(std::vector<Cell>& cells, Bytes numerator, Bytes denominator) {
  Wide owed = denominator / 2;
  for (Cell& cell : cells) {
    owed += Wide{cell.bytes} * numerator;
    cell.bytes = static_cast<Bytes>(std::min<Wide>(owed / denominator, max_total_bytes));
    owed %= denominator;
  }
  normalise(cells);
}

/// 0 if the sides come to share a rank, or to alternate.
Rank rescale_side(Rank first_side, const NewGroup& group) {
  Rank end = 0;
  for (Rank position = 0; position < group.heirs.size(); ++position) {
    for (const Heir& heir : group.heirs[position]) {
      if (position < first_side) end = std::max(end, heir.rank + 1);
      if (position >= first_side && heir.rank < end) return 0;
    }
  }
  return end;
}

void rescale_pattern(std::vector<Cell>& cells, const Group& old_group, const NewGroup& group, Rank old_ranks,
                     const Rescaling& rescaling) {
  const bool per_rank = rescaling.keep == Keep::per_rank;
  if (per_rank && rescaling.ranks > old_ranks) scale_exactly(cells, rescaling.ranks, old_ranks);
  cells = rescaling.by_kind && rescaling.ranks > old_ranks && !group.positions.empty() && is_sparse(cells)
              ? overlaid_cells(cells, old_group, group, rescaling)
              : rescale_cells(cells, group, rescaling.ranks);
  if (per_rank && rescaling.ranks < old_ranks) scale_exactly(cells, rescaling.ranks, old_ranks);
}

/// For messages that are sent one by one, in world ranks. False if they are no halo.
bool rescale_halo(std::vector<Cell>& cells, const Rescaling& rescaling, bool periodic) {
  auto halo = rescaling.by_kind ? halo_on(cells, rescaling.from, rescaling.to, periodic) : std::nullopt;
  if (!halo || (halo->empty() && (rescaling.keep == Keep::total || rescaling.ranks == 1))) return false;
  if (rescaling.keep == Keep::total) scale_exactly(*halo, bytes_of(cells), bytes_of(*halo));
  cells = std::move(*halo);
  return true;
}

/// The messages stay equal, or the library would need another algorithm. A tiny one is a count or a flag,
/// whose size has nothing to do with the ranks.
Cells rescaled_alltoall(const Cells& cells, Rank members, Rank old_ranks, const Rescaling& rescaling) {
  constexpr Bytes largest_count = 16;
  const double pairs = static_cast<double>(members) * members;
  const double total = static_cast<double>(bytes_of(cells)) *
                       (rescaling.keep == Keep::total ? 1 : static_cast<double>(rescaling.ranks) / old_ranks);
  const Bytes block = cells[0].bytes <= largest_count
                          ? cells[0].bytes
                          : static_cast<Bytes>(std::clamp(std::round(total / pairs), 1.0, 0x1p62));
  return Cells::even(members, block);
}

/// Per pattern: whether all its calls are a plain MPI_Alltoall.
std::vector<bool> sent_by_alltoall(const Trace& trace) {
  std::vector<bool> those(trace.patterns.size(), true);
  for (const Call& call : trace.calls) {
    if (call.form.collective != Collective::alltoall || call.form.neighbor ||
        trace.communicators[call.communicator].first_side != 0 || trace.patterns[call.pattern].cells.empty())
      those[call.pattern] = false;
  }
  return those;
}

/// Per pattern: whether all its calls are phases or neighbourhood collectives, of all ranks in order.
std::vector<bool> sent_one_by_one(const Trace& trace) {
  std::vector<bool> in_order;
  for (const Group& group : trace.groups)
    in_order.push_back(group.size() == trace.ranks && std::ranges::is_sorted(group));
  std::vector<bool> those(trace.patterns.size(), true);
  for (const Call& call : trace.calls) {
    if (!call.form.neighbor || !in_order[trace.patterns[call.pattern].group]) those[call.pattern] = false;
  }
  return those;
}

/// Messages are rescaled as patterns are. A collective keeps its block, since nothing says how that would
/// change.
Rest rescaled_rest(const Rest& rest, Rank old_ranks, const Rescaling& rescaling, bool periodic) {
  Rest made;
  made.whole = rest.whole;
  made.stands_in = rest.stands_in;
  const Group all = whole_group(old_ranks);
  const NewGroup heirs = rescale_group(all, rescaling);
  for (const RestFunction function : {RestFunction::send, RestFunction::collective_send}) {
    for (RestStep& step : message_steps(rest, function)) {
      normalise(step.cells);
      if (!step.cells.empty() &&
          !rescale_halo(step.cells, rescaling, periodic || wraps_around(step.cells, rescaling.from)))
        rescale_pattern(step.cells, all, heirs, old_ranks, rescaling);
      for (const auto& [src, dst, bytes] : step.cells)
        made.messages.push_back(
            {function, src, dst, step.weight, multiply_bytes(bytes, step.weight), step.on_device});
    }
  }
  for (const Group& group : rest.groups) made.groups.push_back(rescale_group(group, rescaling).ranks);
  for (const auto& [function, group, root, calls, bytes, on_device] : rest.collectives) {
    if (made.groups[group].size() > 1)
      made.collectives.push_back({function, group, 0, calls, bytes, on_device});
  }
  normalise(made);
  return made;
}

}  // namespace

Trace rescaled(const Trace& trace, Rescaling rescaling) {
  if (rescaling.from.empty()) rescaling.from = trace.grid.empty() ? Grid{trace.ranks} : trace.grid;
  if (rescaling.to.empty()) rescaling.to = similar_grid(rescaling.from, rescaling.ranks, rescaling.by_kind);
  require_grid_of(rescaling.from, trace.ranks);
  require_grid_of(rescaling.to, rescaling.ranks);
  if (rescaling.from.size() != rescaling.to.size()) fail_usage("the two grids must have as many dimensions");

  Trace variant =
      begin_variant(trace, fmt::format("ranks {} to {}, keeping the {} bytes", grid_text(rescaling.from),
                                       grid_text(rescaling.to), name_in(keep_names, rescaling.keep)));
  variant.ranks = rescaling.ranks;
  variant.grid = rescaling.to.size() > 1 ? rescaling.to : Grid();
  variant.orders.clear();
  variant.hosts.clear();
  variant.processes.clear();

  std::vector<NewGroup> groups;
  for (Group& group : variant.groups) group = groups.emplace_back(rescale_group(group, rescaling)).ranks;
  for (Communicator& communicator : variant.communicators) {
    if (communicator.first_side != 0)
      communicator.first_side = rescale_side(communicator.first_side, groups[communicator.group]);
  }
  const std::vector<bool> one_by_one = sent_one_by_one(trace);
  bool periodic = false;
  for (Id id = 0; id < one_by_one.size() && !periodic; ++id)
    periodic = one_by_one[id] && wraps_around(trace.patterns[id].cells, rescaling.from);
  const std::vector<bool> alltoall = sent_by_alltoall(trace);
  for (Id id = 0; id < variant.patterns.size(); ++id) {
    Cells& cells = variant.patterns[id].cells;
    const Id group = variant.patterns[id].group;
    if (alltoall[id] && rescaling.by_kind) {
      cells = rescaled_alltoall(cells, static_cast<Rank>(groups[group].ranks.size()), trace.ranks, rescaling);
    } else if (!one_by_one[id] || !rescale_halo(cells.to_change(), rescaling, periodic)) {
      rescale_pattern(cells.to_change(), trace.groups[group], groups[group], trace.ranks, rescaling);
    }
  }
  if (trace.rest) variant.rest = rescaled_rest(*trace.rest, trace.ranks, rescaling, periodic);
  fit_forms(variant);
  return variant;
}

Trace fitted_to(const Trace& trace, const Rescaling& rescaling) {
  if (trace.ranks == rescaling.ranks) return trace;
  Trace variant = rescaled(trace, rescaling);
  if (rescaling.ranks < trace.ranks && (!rescaling.by_kind || share_change(trace, variant, {}).notable))
    restore_shares(variant, {}, trace);
  return variant;
}

}  // namespace a2av
