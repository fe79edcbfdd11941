// The heaviest rank first, each to the node that it leaves with the least dominant load.

#include <algorithm>
#include <set>

#include "core/placement/policies/policies.hpp"
#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

/// Only the least loaded nodes are looked at, so that the time does not grow with ranks × nodes.
constexpr int candidates = 32;

struct TwoWay {
  double sent = 0;
  double received = 0;

  [[nodiscard]] double dominant() const { return std::max(sent, received); }
  TwoWay operator+(const TwoWay& other) const { return {sent + other.sent, received + other.received}; }
};

}  // namespace

Placement place_balanced(PlacementProblem& problem) {
  std::vector<TwoWay> of_rank(problem.trace.ranks);
  for (const auto& [src, dst, bytes] : weighted_sum(problem.trace)) {
    if (src == dst) continue;
    of_rank[src].sent += static_cast<double>(bytes);
    of_rank[dst].received += static_cast<double>(bytes);
  }
  Group ranks = whole_group(problem.trace.ranks);
  std::ranges::stable_sort(ranks, std::greater(), [&](Rank rank) { return of_rank[rank].dominant(); });

  std::vector<TwoWay> of_node(problem.nodes.size());
  std::vector<Rank> taken(problem.nodes.size());
  std::set<std::pair<double, Id>> open;
  for (Id node = 0; node < problem.nodes.size(); ++node) open.emplace(0, node);
  std::vector<HostId> hosts(problem.trace.ranks);
  for (const Rank rank : ranks) {
    const auto after = [&](auto entry) { return (of_node[entry->second] + of_rank[rank]).dominant(); };
    auto best = open.begin();
    auto next = best;
    for (int i = 0; i < candidates && next != open.end(); ++i, ++next) {
      if (after(next) < after(best)) best = next;
    }
    const Id node = best->second;
    hosts[rank] = HostId{node};
    open.erase(best);
    of_node[node] = of_node[node] + of_rank[rank];
    if (++taken[node] < problem.nodes[node].slots) open.emplace(of_node[node].dominant(), node);
  }
  return with_slots(std::move(hosts));
}

}  // namespace a2av
