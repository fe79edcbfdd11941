#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/placement/fabric/network.hpp"
#include "core/placement/placement.hpp"
#include "core/trace/trace.hpp"

namespace a2av {

/// What a policy has to work with. There are at least as many slots as ranks.
struct PlacementProblem {
  const Trace& trace;
  std::vector<Node> nodes;
  std::vector<HostId> launched;  ///< per rank, the node that it has without any policy
  Network* network = nullptr;    ///< of the nodes, if a fabric is known
  std::uint64_t seed = 1;
  std::vector<std::string> warnings{};
};

using Policy = Placement(PlacementProblem&);
Policy place_balanced, place_optimised;

struct PolicyRow {
  std::string_view name;
  std::string_view description;
  Policy* place;
};

/// The first is `launched`.
std::span<const PolicyRow> policy_table();
/// For --help, a line each.
std::string policies_text();

/// A policy's own spelling, or the path of a file as it is.
std::string placement_name(std::string_view text);
/// The same, and a UsageError if it is neither a policy nor a file.
std::string existing_placement(std::string_view text);

/// `name` comes from `placement_name`. A file is one for a launcher, or a trace with hosts.
/// A policy that goes by the traffic weighs the rest too.
Placement place(const std::string& name, PlacementProblem& problem);

/// The policies that can place this job.
std::vector<std::string> usable_policies(const PlacementProblem& problem);

}  // namespace a2av
