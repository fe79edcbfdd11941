// Scotch cuts the ranks among the fabric's distant parts first, and so on down to the nodes. Few bytes in all
// is not the same as few on the busiest node, so `refined` goes on from there.

#include <algorithm>
#include <set>
#include <utility>

#include "core/placement/loads.hpp"
#include "core/placement/policies/partition.hpp"
#include "core/placement/policies/policies.hpp"
#include "core/placement/policies/refine.hpp"
#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

std::vector<Cell> undirected_sum(const Trace& trace) {
  std::vector<Cell> edges = weighted_sum(trace);
  std::erase_if(edges, [](const Cell& cell) { return cell.src == cell.dst; });
  for (std::size_t i = 0, count = edges.size(); i < count; ++i)
    edges.push_back({edges[i].dst, edges[i].src, edges[i].bytes});
  normalise(edges);
  return edges;
}

/// The nodes in at least two clusters, of those that are well under the largest distance apart.
std::vector<std::vector<Id>> clusters_of(const std::vector<Id>& nodes, Network* network) {
  Id reach = 0;
  for (std::size_t i = 1; network != nullptr && i < nodes.size(); ++i)
    reach = std::max(reach, network->hops(nodes[i], nodes[0]) * 2 / 3);
  std::vector<std::vector<Id>> clusters;
  for (const Id node : nodes) {
    const auto near = [&](const std::vector<Id>& cluster) {
      return network->hops(node, cluster[0]) <= reach;
    };
    const auto home = reach < 2 ? clusters.end() : std::ranges::find_if(clusters, near);
    (home == clusters.end() ? clusters.emplace_back() : *home).push_back(node);
  }
  return clusters;
}

/// Scotch keeps to the sizes only roughly. The ranks with the least to lose leave the parts that are too
/// full.
void fit_sizes(std::vector<Id>& parts, std::span<const Cell> edges, std::span<const Rank> sizes) {
  std::vector<std::int64_t> room(sizes.begin(), sizes.end());
  std::vector<double> ties(parts.size());
  for (const Id part : parts) --room[part];
  for (const Cell& edge : edges)
    ties[edge.src] += parts[edge.src] == parts[edge.dst] ? static_cast<double>(edge.bytes) : 0;
  Group loosest = whole_group(static_cast<Rank>(parts.size()));
  std::ranges::stable_sort(loosest, {}, [&](Rank vertex) { return ties[vertex]; });
  Id open = 0;
  for (const Rank vertex : loosest) {
    if (room[parts[vertex]] >= 0) continue;
    while (room[open] <= 0) ++open;
    ++room[parts[vertex]];
    --room[parts[vertex] = open];
  }
}

/// Puts `ranks`, which `edges` know by position, on `nodes`. Returns false without Scotch.
bool cut(const PlacementProblem& problem, const Group& ranks, std::vector<Cell> edges,
         const std::vector<Id>& nodes, std::vector<HostId>& hosts) {
  if (nodes.size() == 1 || ranks.empty()) {
    for (const Rank rank : ranks) hosts[rank] = HostId{nodes[0]};
    return true;
  }
  const auto clusters = clusters_of(nodes, problem.network);
  std::vector<Rank> sizes;
  // Only as many slots as there are ranks, so that what fits on few nodes is not torn apart.
  auto wanted = static_cast<Rank>(ranks.size());
  for (std::size_t i = 0; wanted > 0; wanted -= sizes[i++]) {
    sizes.push_back(0);
    for (const Id node : clusters[i]) sizes[i] = std::min(wanted, sizes[i] + problem.nodes[node].slots);
  }
  auto parts = sizes.size() == 1 ? std::vector<Id>(ranks.size())
                                 : partition(static_cast<Rank>(ranks.size()), edges, sizes);
  if (!parts) return false;
  fit_sizes(*parts, edges, sizes);

  std::vector<Group> part_ranks(sizes.size());
  std::vector<std::vector<Cell>> part_edges(sizes.size());
  Group positions;
  for (Rank vertex = 0; vertex < ranks.size(); ++vertex) {
    positions.push_back(static_cast<Rank>(part_ranks[(*parts)[vertex]].size()));
    part_ranks[(*parts)[vertex]].push_back(ranks[vertex]);
  }
  for (const auto& [src, dst, bytes] : std::exchange(edges, {})) {
    if ((*parts)[src] == (*parts)[dst])
      part_edges[(*parts)[src]].push_back({positions[src], positions[dst], bytes});
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!cut(problem, part_ranks[i], std::move(part_edges[i]), clusters[i], hosts)) return false;
  }
  return true;
}

/// The sets of ranks that edges of at least `least` bytes join, largest first.
std::vector<Group> islands_of(Rank ranks, std::span<const Cell> edges, double least) {
  std::vector<bool> seen(ranks);
  std::vector<Group> islands;
  for (Rank first = 0; first < ranks; ++first) {
    if (seen[first]) continue;
    seen[first] = true;
    Group& island = islands.emplace_back(1, first);
    for (std::size_t i = 0; i < island.size(); ++i) {
      for (auto edge = std::ranges::lower_bound(edges, island[i], {}, &Cell::src);
           edge != edges.end() && edge->src == island[i]; ++edge) {
        if (seen[edge->dst] || static_cast<double>(edge->bytes) < least) continue;
        seen[edge->dst] = true;
        island.push_back(edge->dst);
      }
    }
  }
  std::ranges::stable_sort(islands, std::greater(), &Group::size);
  return islands;
}

/// Each island on the fullest node that holds it whole, or else over the emptiest ones. Halving, as Scotch
/// does, cannot find this where islands and nodes differ in size.
std::vector<HostId> pack_islands(const PlacementProblem& problem, const std::vector<Group>& islands) {
  std::set<std::pair<std::size_t, Id>> room;
  for (Id node = 0; node < problem.nodes.size(); ++node) room.emplace(problem.nodes[node].slots, node);
  std::vector<HostId> hosts(problem.trace.ranks);
  for (std::span<const Rank> rest : islands) {
    while (!rest.empty()) {
      const auto fit = room.lower_bound({rest.size(), 0});
      const auto [free, node] = room.extract(fit == room.end() ? std::prev(fit) : fit).value();
      const std::size_t count = std::min(free, rest.size());
      for (const Rank rank : rest.first(count)) hosts[rank] = HostId{node};
      rest = rest.subspan(count);
      if (free > count) room.emplace(free - count, node);
    }
  }
  return hosts;
}

}  // namespace

Placement place_optimised(PlacementProblem& problem) {
  if (problem.network != nullptr && !problem.network->warnings().empty()) {
    // Hosts without links would look free.
    problem.warnings.emplace_back("`optimised` leaves the fabric aside, since it does not connect all hosts");
    PlacementProblem plain{problem.trace, problem.nodes, problem.launched, nullptr, problem.seed};
    return place_optimised(plain);
  }
  std::vector<HostId> best = problem.launched;
  const auto cost_of = [&](const std::vector<HostId>& hosts) {
    const Loads loads = loads_of(problem.trace, hosts, problem.network);
    return loads.busiest_node + (problem.network == nullptr ? 0 : loads.busiest_link);
  };
  double least = cost_of(best);
  const auto consider = [&](const std::vector<HostId>& hosts) {
    // Ranks are not moved for a gain that nobody could measure.
    if (const double cost = cost_of(hosts); cost < 0.999 * least) {
      least = cost;
      best = hosts;
    }
  };
  if (least == 0) return with_slots(best);
  std::vector<Cell> edges = undirected_sum(problem.trace);
  const double mean_edge =
      2 * static_cast<double>(total_bytes(problem.trace)) / static_cast<double>(edges.size());
  for (const double least_edge : {0.0, mean_edge / 2})
    consider(pack_islands(problem, islands_of(problem.trace.ranks, edges, least_edge)));
  std::vector<HostId> hosts(problem.trace.ranks);
  if (cut(problem, whole_group(problem.trace.ranks), std::move(edges),
          whole_group(static_cast<Rank>(problem.nodes.size())), hosts)) {
    consider(hosts);
  } else {
    problem.warnings.emplace_back(
        "this a2av was built without Scotch, so `optimised` only refines the simple policies");
  }
  consider(packed_hosts(problem.nodes, problem.trace.ranks));
  consider(place_balanced(problem).hosts);
  consider(refined(problem, best));
  return with_slots(best);
}

}  // namespace a2av
