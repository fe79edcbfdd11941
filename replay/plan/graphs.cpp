// A graph is part of its communicator. So it is built before any call, as in the application, and counts
// against the limit on communicators.
#include "replay/plan/graphs.hpp"

#include <map>
#include <set>
#include <unordered_map>

namespace a2av::replay {

Graphs graphs_of(const Trace& trace) {
  std::map<Id, std::set<Id>> patterns_on;
  for (const Call& call : trace.calls) {
    if (call.form.neighbor) patterns_on[call.communicator].insert(call.pattern);
  }
  Graphs graphs{std::vector<Id>(trace.communicators.size(), no_id), {}};
  using Pairs = std::set<std::pair<Rank, Rank>>;
  std::map<std::set<Id>, Id> by_patterns;
  std::map<Pairs, Id> by_pairs;
  for (const auto& [communicator, patterns] : patterns_on) {
    const auto [entry, added] = by_patterns.try_emplace(patterns);
    if (added) {
      Pairs pairs;
      for (const Id pattern : patterns) {
        for (const Cell& cell : trace.patterns[pattern].cells) pairs.emplace(cell.src, cell.dst);
      }
      entry->second = by_pairs.try_emplace(std::move(pairs), static_cast<Id>(by_pairs.size())).first->second;
    }
    graphs.of_communicator[communicator] = entry->second;
  }
  graphs.edges.resize(by_pairs.size());
  for (const auto& [pairs, graph] : by_pairs) {
    for (const auto& [src, dst] : pairs) graphs.edges[graph].push_back({src, dst, 1});
  }
  return graphs;
}

bool is_uniform_on(const std::vector<Cell>& cells, const std::vector<Cell>& edges) {
  std::unordered_map<Rank, Bytes> size_of;
  auto cell = cells.begin();
  for (const Cell& edge : edges) {
    const bool used = cell != cells.end() && cell->src == edge.src && cell->dst == edge.dst;
    const Bytes bytes = used ? (cell++)->bytes : 0;
    if (size_of.try_emplace(edge.src, bytes).first->second != bytes ||
        size_of.try_emplace(edge.dst, bytes).first->second != bytes)
      return false;
  }
  return true;
}

}  // namespace a2av::replay
