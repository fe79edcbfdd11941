#include "core/trace/traffic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/trace/trace.hpp"

namespace a2av {

double ratio_to_mean(Bytes most, Bytes total, std::size_t count) {
  return total == 0 ? 1 : static_cast<double>(most) * static_cast<double>(count) / static_cast<double>(total);
}

double imbalance_of(std::span<const Cell> cells, Rank ranks, Rank Cell::*end) {
  std::vector<Bytes> loads(ranks);
  for (const Cell& cell : cells) loads[cell.*end] += cell.bytes;
  return ratio_to_mean(std::ranges::max(loads), bytes_of(cells), ranks);
}

std::vector<Id> heaviest_first(const Trace& trace) {
  std::vector<Bytes> loads = weights_of(trace);
  for (Id id = 0; id < loads.size(); ++id) loads[id] *= trace.patterns[id].cells.bytes();
  std::vector<Id> order(loads.size());
  std::iota(order.begin(), order.end(), Id{0});
  std::ranges::stable_sort(order, std::greater(), [&](Id id) { return loads[id]; });
  return order;
}

double share_between_ranks(const Trace& trace) {
  Bytes between = 0;
  for (const Cell& cell : weighted_sum(trace)) between += cell.src == cell.dst ? 0 : cell.bytes;
  return static_cast<double>(between) / static_cast<double>(std::max<Bytes>(total_bytes(trace), 1));
}

Rank most_partners(const Trace& trace) {
  Rank most = 0;
  for (const Pattern& pattern : trace.patterns) {
    Rank partners = 0;
    for (std::size_t i = 0; i < pattern.cells.size(); ++i) {
      if (i > 0 && pattern.cells[i].src != pattern.cells[i - 1].src) partners = 0;
      if (pattern.cells[i].src != pattern.cells[i].dst) most = std::max(most, ++partners);
    }
  }
  return most;
}

std::vector<Cell> weighted_sum(const Trace& trace) {
  const auto weights = weights_of(trace);
  std::vector<Cell> sum;
  std::size_t merged = 0;
  for (Id id = 0; id < weights.size(); ++id) {
    const Group& ranks = trace.group_of(trace.patterns[id]);
    for (const Cell& cell : trace.patterns[id].cells)
      sum.push_back({ranks[cell.src], ranks[cell.dst], cell.bytes * weights[id]});
    if (sum.size() < 2 * merged + 4096) continue;
    normalise(sum);
    merged = sum.size();
  }
  normalise(sum);
  return sum;
}

bool has_nodes(const Trace& trace) {
  return !trace.processes.empty() && std::ranges::count(trace.processes, no_host, &Process::host) == 0;
}

void assume_packed_nodes(Trace& trace, Rank ranks_per_node) {
  trace.hosts.clear();
  trace.processes.resize(trace.ranks);
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    if (rank % ranks_per_node == 0) trace.hosts.push_back(fmt::format("node{}", trace.hosts.size()));
    trace.processes[rank].host = HostId{rank / ranks_per_node};
  }
}

std::vector<HostId> recorded_hosts(const Trace& trace) {
  std::vector<HostId> hosts;
  if (!has_nodes(trace)) return hosts;
  for (const Process& process : trace.processes) hosts.push_back(process.host);
  return hosts;
}

std::map<HostId, Rank> ranks_by_host(const Group& group, std::span<const HostId> host_of_rank) {
  std::map<HostId, Rank> counts;
  for (const Rank rank : host_of_rank.empty() ? std::span<const Rank>() : group) ++counts[host_of_rank[rank]];
  return counts;
}

std::vector<Traffic> traffic_by_rank(const Trace& trace, std::span<const HostId> host_of_rank) {
  const auto weights = weights_of(trace);
  std::vector<Traffic> traffic(trace.ranks);
  for (Id id = 0; id < weights.size(); ++id) {
    const Group& ranks = trace.group_of(trace.patterns[id]);
    if (const Bytes block = weights[id] * trace.patterns[id].cells.block(); block > 0) {
      const auto on_host = ranks_by_host(ranks, host_of_rank);
      for (const Rank rank : ranks) {
        const Bytes off_node = on_host.empty() ? 0 : block * (ranks.size() - on_host.at(host_of_rank[rank]));
        traffic[rank].sent += block * ranks.size();
        traffic[rank].received += block * ranks.size();
        traffic[rank].off_node_sent += off_node;
        traffic[rank].off_node_received += off_node;
      }
      continue;
    }
    for (const Cell& cell : trace.patterns[id].cells) {
      const Rank from = ranks[cell.src];
      const Rank to = ranks[cell.dst];
      const Bytes bytes = weights[id] * cell.bytes;
      traffic[from].sent += bytes;
      traffic[to].received += bytes;
      if (host_of_rank.empty() || host_of_rank[from] == host_of_rank[to]) continue;
      traffic[from].off_node_sent += bytes;
      traffic[to].off_node_received += bytes;
    }
  }
  return traffic;
}

}  // namespace a2av
