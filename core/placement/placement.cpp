#include "core/placement/placement.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/placement/launchers/host_list.hpp"
#include "core/trace/trace.hpp"

namespace a2av {
namespace {

/// The node of each name, or nothing if some name has none. "+n3" is Open MPI's name for the fourth.
std::vector<Id> match_names(std::span<const std::string> names, std::span<const Node> nodes) {
  std::unordered_map<std::string, Id> known;
  for (Id id = 0; id < nodes.size(); ++id) known.try_emplace(lowercase(nodes[id].name), id);
  for (Id id = 0; id < nodes.size(); ++id) {
    known.try_emplace(host_key(nodes[id].name), id);
    known.try_emplace(fmt::format("+n{}", id), id);
  }
  std::vector<Id> matches;
  for (const std::string& name : names) {
    auto found = known.find(lowercase(name));
    if (found == known.end()) found = known.find(host_key(name));
    if (found == known.end()) return {};
    matches.push_back(found->second);
  }
  return matches;
}

/// In turn if that fits, and otherwise the fullest host on the largest node.
std::vector<Id> match_sizes(std::span<const Rank> counts, std::span<const Node> nodes) {
  if (counts.size() > nodes.size())
    fail("it uses {}, and there {} only {}", count_of(counts.size(), "host"),
         nodes.size() == 1 ? "is" : "are", nodes.size());
  std::vector<Id> hosts = whole_group(static_cast<Rank>(counts.size()));
  if (std::ranges::all_of(hosts, [&](Id host) { return counts[host] <= nodes[host].slots; })) return hosts;
  std::vector<Id> largest = whole_group(static_cast<Rank>(nodes.size()));
  std::ranges::stable_sort(hosts, std::greater(), [&](Id host) { return counts[host]; });
  std::ranges::stable_sort(largest, std::greater(), [&](Id node) { return nodes[node].slots; });
  std::vector<Id> matches(counts.size());
  for (std::size_t i = 0; i < hosts.size(); ++i) matches[hosts[i]] = largest[i];
  return matches;
}

}  // namespace

Placement with_slots(std::vector<HostId> hosts, std::span<const std::uint64_t> order) {
  Group ranks = whole_group(static_cast<Rank>(hosts.size()));
  if (!order.empty()) std::ranges::stable_sort(ranks, {}, [&](Rank rank) { return order[rank]; });
  std::vector<Rank> taken(number_of(std::ranges::max(hosts)) + 1);
  std::vector<Rank> slots(hosts.size());
  for (const Rank rank : ranks) slots[rank] = taken[number_of(hosts[rank])]++;
  return {std::move(hosts), std::move(slots)};
}

std::vector<HostId> packed_hosts(std::span<const Node> nodes, Rank ranks) {
  std::vector<HostId> hosts;
  for (Id id = 0; id < nodes.size(); ++id)
    hosts.resize(std::min<std::size_t>(hosts.size() + nodes[id].slots, ranks), HostId{id});
  return hosts;
}

Placement on_nodes(const NamedPlacement& named, std::span<const Node> nodes, bool& by_name) {
  std::vector<Id> matches = match_names(named.names, nodes);
  by_name = !matches.empty();
  if (!by_name) {
    std::vector<Rank> counts(named.names.size());
    for (const HostId host : named.hosts) ++counts[number_of(host)];
    matches = match_sizes(counts, nodes);
  }
  std::vector<HostId> hosts;
  std::vector<Rank> counts(nodes.size());
  for (const HostId host : named.hosts)
    ++counts[number_of(hosts.emplace_back(HostId{matches[number_of(host)]}))];
  for (Id node = 0; node < nodes.size(); ++node) {
    if (counts[node] <= nodes[node].slots) continue;
    fail("it puts {} on {}, which has {}", count_of(counts[node], "rank"), printable(nodes[node].name),
         count_of(nodes[node].slots, "slot"));
  }
  return with_slots(std::move(hosts), named.order);
}

std::vector<ProcessId> processes_for(const Placement& placement, std::span<const HostId> launched) {
  std::vector<std::vector<ProcessId>> on_host(number_of(std::ranges::max(launched)) + 1);
  for (Id process = 0; process < launched.size(); ++process)
    on_host[number_of(launched[process])].push_back(ProcessId{process});
  std::vector<ProcessId> processes;
  for (Rank rank = 0; rank < placement.hosts.size(); ++rank)
    processes.push_back(on_host[number_of(placement.hosts[rank])][placement.slots[rank]]);
  return processes;
}

}  // namespace a2av
