#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/placement/fabric/fabric.hpp"

namespace a2av::model {

/// Beyond this, the table of all pairs' latencies grows too large.
inline constexpr Id max_fabric_hosts = 4096;

/// How the hosts are joined.
struct Wiring {
  Id hosts = 0;
  std::vector<double> links;  ///< each in one direction: its rate, over that of a host's link
  /// Its links; any thread may ask. Null for one switch, where host h sends on link 2h and receives on the
  /// next.
  std::function<std::vector<Id>(Id from, Id to)> path;
  std::vector<float>
      detours{};  ///< empty, or per pair of hosts: the seconds beyond a path through one switch

  bool paired = true;  ///< links 0 and 1 are the two directions of a cable, and so on

  [[nodiscard]] double detour(Id from, Id to) const {
    return detours.empty() ? 0 : detours[std::size_t{from} * hosts + to];
  }
};

Wiring one_switch(Id hosts);

/// The rate of the fastest link that a host has, in the fabric's own unit.
double host_link_rate(const Fabric& fabric);

/// Routes are static, by the destination. `link_latency` is what each further link adds.
Wiring wiring_of(const Fabric& fabric, std::span<const std::string> hosts, double link_latency);

}  // namespace a2av::model
