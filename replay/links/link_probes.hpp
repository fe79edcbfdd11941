#pragma once

#include <vector>

#include "core/result_format/context.hpp"
#include "exchange/methods/memory.hpp"

namespace a2av::replay {

/// How many of their ranks two hosts measure a link with.
enum class Streams {
  most,  ///< as many as both have, which shows what the link can carry
  equal  ///< as many as every host has, so that any two hosts can be set side by side
};

/// Collective. What each host delivers at best, among its own ranks and over its link in each direction.
/// Only the root need know the hosts.
std::vector<HostRates> probe_hosts(std::vector<HostId> host_of_process, Streams streams,
                                   exchange::Memory& memory);

}  // namespace a2av::replay
