#include "model/engine/wiring.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/placement/fabric/network.hpp"

namespace a2av::model {

Wiring one_switch(Id hosts) { return {hosts, std::vector<double>(std::size_t{2} * hosts, 1), nullptr}; }

double host_link_rate(const Fabric& fabric) {
  double fastest = 0;
  for (const Link& link : fabric.links) {
    if (fabric.devices[link.from].is_host || fabric.devices[link.to].is_host)
      fastest = std::max(fastest, link.rate);
  }
  if (fastest == 0) fail("no host of the fabric has a link");
  return fastest;
}

Wiring wiring_of(const Fabric& fabric, std::span<const std::string> hosts, double link_latency) {
  if (hosts.size() > max_fabric_hosts)
    fail("a fabric is simulated with up to {} hosts; leave out --fabric", format_count(max_fabric_hosts));
  const auto network = std::make_shared<Network>(fabric, hosts);
  if (!network->warnings().empty()) fail("cannot simulate: {}", network->warnings()[0]);
  Wiring wiring{
      static_cast<Id>(hosts.size()), {}, [network, mutex = std::make_shared<std::mutex>()](Id from, Id to) {
        const std::lock_guard lock(*mutex);
        return network->path(from, to);
      }};
  const double host_rate = host_link_rate(fabric);
  for (const Link& link : fabric.links) wiring.links.insert(wiring.links.end(), 2, link.rate / host_rate);
  wiring.detours.resize(hosts.size() * hosts.size());
  for (Id to = 0; to < wiring.hosts; ++to) {
    for (Id from = 0; from < wiring.hosts; ++from) {
      const double further = from == to ? 0 : std::max(network->hops(from, to), Id{2}) - 2;
      wiring.detours[from * hosts.size() + to] = static_cast<float>(further * link_latency);
    }
  }
  return wiring;
}

}  // namespace a2av::model
