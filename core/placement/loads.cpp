#include "core/placement/loads.hpp"

#include <algorithm>
#include <utility>

#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

/// Sums that are cleared in time with their use, not with their number.
class Peak {
 public:
  explicit Peak(std::size_t size) : sums_(size) {}

  void add(Id index, double amount) {
    if (sums_[index] == 0) used_.push_back(index);
    sums_[index] += amount;
  }
  /// The largest sum. All start again from 0.
  double take() {
    double most = 0;
    for (const Id index : used_) most = std::max(most, std::exchange(sums_[index], 0));
    used_.clear();
    return most;
  }

 private:
  std::vector<double> sums_;
  std::vector<Id> used_;
};

}  // namespace

std::vector<Cell> host_cells(const Trace& trace, const Pattern& pattern,
                             std::span<const HostId> host_of_rank) {
  const Group& ranks = trace.group_of(pattern);
  std::vector<Cell> cells;
  if (const Bytes block = pattern.cells.block(); block > 0) {
    const auto on_host = ranks_by_host(ranks, host_of_rank);
    for (const auto& [from, senders] : on_host) {
      for (const auto& [to, receivers] : on_host)
        cells.push_back(
            {number_of(from), number_of(to), block * senders * (receivers - (from == to ? 1 : 0))});
    }
    normalise(cells);
    return cells;
  }
  for (const auto& [src, dst, bytes] : pattern.cells) {
    const Cell cell{number_of(host_of_rank[ranks[src]]), number_of(host_of_rank[ranks[dst]]),
                    src == dst ? 0 : bytes};
    if (!cells.empty() && cells.back().src == cell.src && cells.back().dst == cell.dst) {
      cells.back().bytes += cell.bytes;
    } else {
      cells.push_back(cell);
    }
  }
  normalise(cells);
  return cells;
}

Loads loads_of(const Trace& trace, std::span<const HostId> host_of_rank, Network* network) {
  Loads loads;
  if (network != nullptr) loads.ways.resize(2 * network->fabric().links.size());
  Peak nodes(2 * (std::size_t{number_of(std::ranges::max(host_of_rank))} + 1));
  Peak links(loads.ways.size());
  double busiest_link = 0;
  double routed = 0;
  double hop_bytes = 0;
  const auto weights = weights_of(trace);
  for (Id id = 0; id < trace.patterns.size(); ++id) {
    const auto weight = static_cast<double>(weights[id]);
    for (const Cell& cell : host_cells(trace, trace.patterns[id], host_of_rank)) {
      if (cell.src == cell.dst) continue;
      const double bytes = weight * static_cast<double>(cell.bytes);
      loads.off_node += weights[id] * cell.bytes;
      nodes.add(2 * cell.src, bytes);
      nodes.add(2 * cell.dst + 1, bytes);
      const Id hops = network == nullptr ? Network::unreachable : network->hops(cell.src, cell.dst);
      if (hops == Network::unreachable) continue;
      routed += bytes;
      hop_bytes += bytes * hops;
      loads.most_hops = std::max(loads.most_hops, hops);
      for (const auto [way, part] : network->route(cell.src, cell.dst)) {
        loads.ways[way] += bytes * part;
        links.add(way, bytes * part * network->cost_of(way));
      }
    }
    loads.busiest_node += nodes.take();
    busiest_link += links.take();
  }
  if (network != nullptr) loads.busiest_link = busiest_link;
  if (routed > 0) loads.mean_hops = hop_bytes / routed;
  return loads;
}

bool lowers_a_load(const Loads& loads, const Loads& before) {
  constexpr double clearly = 0.98;
  return loads.busiest_node < clearly * before.busiest_node ||
         loads.busiest_link < clearly * before.busiest_link ||
         static_cast<double>(loads.off_node) < clearly * static_cast<double>(before.off_node);
}

}  // namespace a2av
