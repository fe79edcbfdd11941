#pragma once

#include <vector>

#include "core/placement/policies/policies.hpp"

namespace a2av {

/// Swaps ranks between nodes, by simulated annealing, to lower each pattern's busiest node and link.
/// The work is bounded by a count, not by the clock, so a seed gives the same answer on any machine.
std::vector<HostId> refined(const PlacementProblem& problem, std::vector<HostId> hosts);

}  // namespace a2av
