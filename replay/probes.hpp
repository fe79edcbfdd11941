#pragma once

#include <span>
#include <vector>

#include "analysis/explanation.hpp"

namespace a2av::replay {

/// Collective. What each host delivers at best, among its own ranks and over its link in each direction.
std::vector<HostRates> probe_hosts(std::span<const Id> host_of_rank);

}  // namespace a2av::replay
