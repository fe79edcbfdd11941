#include "analysis/profile/pattern_metrics.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/base/quantile.hpp"
#include "core/trace/trace.hpp"

namespace a2av {
namespace {

Spread spread_of(const std::vector<double>& values) {
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  return {low, median(values), high};
}

/// What each rank or node sends and receives in one pattern. Clearing it touches only those that did.
class Loads {
 public:
  struct Load {
    std::array<Bytes, 2> bytes{};  ///< sent, received
    std::array<Rank, 2> peers{};
  };

  explicit Loads(std::size_t size) : loads_(size) {}

  void add(Id from, Id to, Bytes bytes) {
    for (const std::size_t end : {0U, 1U}) {
      const Id id = end == 0 ? from : to;
      if (loads_[id].peers[0] + loads_[id].peers[1] == 0) active_.push_back(id);
      loads_[id].bytes[end] += bytes;
      ++loads_[id].peers[end];
    }
  }

  std::vector<Load> take_active() {
    std::vector<Load> active;
    for (const Id id : active_) active.push_back(std::exchange(loads_[id], {}));
    active_.clear();
    return active;
  }

 private:
  std::vector<Load> loads_;
  std::vector<Id> active_;
};

std::string_view shape_of(const PatternMetrics& metrics) {
  if (metrics.messages == 0) return "empty";
  if (metrics.to_self == metrics.bytes) return "self-only";
  if (metrics.senders == 1 && metrics.receivers > 1) return "one-to-many";
  if (metrics.receivers == 1 && metrics.senders > 1) return "many-to-one";
  if (3 * metrics.senders <= metrics.receivers) return "few-to-many";
  if (3 * metrics.receivers <= metrics.senders) return "many-to-few";
  return metrics.sparsity > 0.5 ? "sparse" : "dense";
}

PatternMetrics rank_metrics(const Pattern& pattern, Rank ranks, Loads& loads) {
  PatternMetrics metrics;
  metrics.ranks = ranks;
  metrics.bytes = pattern.cells.bytes();
  metrics.messages = pattern.cells.size();
  metrics.sparsity = 1 - static_cast<double>(metrics.messages) / ranks / ranks;
  std::vector<double> sizes;
  sizes.reserve(pattern.cells.size());
  for (const Cell& cell : pattern.cells) {
    loads.add(cell.src, cell.dst, cell.bytes);
    sizes.push_back(static_cast<double>(cell.bytes));
    if (cell.src == cell.dst) metrics.to_self += cell.bytes;
  }
  metrics.message_bytes = spread_of(sizes);

  const auto active = loads.take_active();
  std::array<std::vector<double>, 2> peers;
  std::array<Bytes, 2> most{};
  for (const Loads::Load& load : active) {
    for (const std::size_t end : {0U, 1U}) {
      if (load.peers[end] > 0) peers[end].push_back(load.peers[end]);
      most[end] = std::max(most[end], load.bytes[end]);
    }
  }
  metrics.idle_ranks = ranks - static_cast<Rank>(active.size());
  metrics.senders = static_cast<Rank>(peers[0].size());
  metrics.receivers = static_cast<Rank>(peers[1].size());
  metrics.send_peers = spread_of(peers[0]);
  metrics.recv_peers = spread_of(peers[1]);
  metrics.send_imbalance = ratio_to_mean(most[0], metrics.bytes, ranks);
  metrics.recv_imbalance = ratio_to_mean(most[1], metrics.bytes, ranks);
  metrics.shape = shape_of(metrics);
  return metrics;
}

NodeMetrics node_metrics(const Trace& trace, const Pattern& pattern, Rank nodes, Loads& loads) {
  const Group& ranks = trace.group_of(pattern);
  NodeMetrics metrics{nodes};
  for (const Cell& cell : pattern.cells) {
    const Id from = number_of(trace.processes[ranks[cell.src]].host);
    const Id to = number_of(trace.processes[ranks[cell.dst]].host);
    loads.add(from, to, from == to ? 0 : cell.bytes);
    if (cell.src != cell.dst) (from == to ? metrics.on_node : metrics.off_node) += cell.bytes;
  }
  const auto active = loads.take_active();
  Bytes most = 0;
  Bytes all = 0;
  for (const Loads::Load& load : active) {
    most = std::max(most, std::ranges::max(load.bytes));
    all += std::ranges::max(load.bytes);
  }
  metrics.idle_nodes = nodes - static_cast<Rank>(active.size());
  metrics.imbalance = ratio_to_mean(most, all, nodes);
  return metrics;
}

}  // namespace

std::vector<PatternMetrics> pattern_metrics(const Trace& trace) {
  std::vector<Rank> nodes_of_group;
  for (const Group& group : has_nodes(trace) ? std::span(trace.groups) : std::span<const Group>()) {
    std::set<HostId> hosts;
    for (const Rank rank : group) hosts.insert(trace.processes[rank].host);
    nodes_of_group.push_back(static_cast<Rank>(hosts.size()));
  }
  Loads rank_loads(trace.ranks);
  Loads node_loads(trace.hosts.size());
  std::vector<PatternMetrics> all;
  all.reserve(trace.patterns.size());
  for (const Pattern& pattern : trace.patterns) {
    all.push_back(rank_metrics(pattern, static_cast<Rank>(trace.group_of(pattern).size()), rank_loads));
    if (!nodes_of_group.empty())
      all.back().nodes = node_metrics(trace, pattern, nodes_of_group[pattern.group], node_loads);
  }
  return all;
}

}  // namespace a2av
