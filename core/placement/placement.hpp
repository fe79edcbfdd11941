#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/placement/launchers/nodes.hpp"

namespace a2av {

/// Where each rank runs. The ranks of a host have its first slots.
struct Placement {
  std::vector<HostId> hosts;
  std::vector<Rank> slots;

  bool operator==(const Placement&) const = default;
};

/// A host's ranks take its slots by rising `order`, which is per rank, and otherwise by rank.
Placement with_slots(std::vector<HostId> hosts, std::span<const std::uint64_t> order = {});

/// The host of each of the first `ranks` slots, node by node.
std::vector<HostId> packed_hosts(std::span<const Node> nodes, Rank ranks);

/// Where ranks ran, or should run, on hosts that may not be ours.
struct NamedPlacement {
  std::vector<std::string> names;
  std::vector<HostId> hosts;           ///< per rank, into `names`
  std::vector<std::uint64_t> order{};  ///< as for `with_slots`
};

/// By name, if all names are among the nodes'. Otherwise the hosts stand for the nodes in turn, as far as
/// they fit, and `by_name` becomes false. Throws an Error if there are too few nodes or slots.
Placement on_nodes(const NamedPlacement& named, std::span<const Node> nodes, bool& by_name);

/// For a launch whose process p is on `launched[p]`: the process that plays each rank.
std::vector<ProcessId> processes_for(const Placement& placement, std::span<const HostId> launched);

}  // namespace a2av
