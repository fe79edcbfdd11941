#pragma once

#include <vector>

#include "result/explanation.hpp"

namespace a2av::replay {

/// Collective. What each host delivers at best, among its own ranks and over its link in each direction.
/// Only the root need know the hosts.
std::vector<HostRates> probe_hosts(std::vector<HostId> host_of_process);

}  // namespace a2av::replay
