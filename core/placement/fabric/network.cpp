#include "core/placement/fabric/network.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/placement/launchers/host_list.hpp"

namespace a2av {
namespace {

// The caches start again when they reach about 128 MiB each.
constexpr std::size_t max_cached_distances = 1 << 26;
constexpr std::size_t max_cached_shares = 1 << 23;

std::vector<Id> find_hosts(Fabric& fabric, std::span<const std::string> hosts) {
  std::unordered_map<std::string, Id> by_name;
  std::vector<Id> in_order;
  for (Id id = 0; id < fabric.devices.size(); ++id) {
    if (!fabric.devices[id].is_host) continue;
    by_name.try_emplace(host_key(fabric.devices[id].name), id);
    in_order.push_back(id);
  }
  std::vector<Id> devices;
  for (const std::string& host : hosts) {
    const auto found = by_name.find(host_key(host));
    devices.push_back(found == by_name.end() ? no_id : found->second);
  }
  if (!fabric.anonymous) return devices;
  in_order.resize(hosts.size(), no_id);
  for (std::size_t host = 0; host < hosts.size() && in_order[host] != no_id; ++host)
    fabric.devices[in_order[host]].name = hosts[host];
  return in_order;
}

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t most = 8;
  if (names.size() > most) {
    names[most] = fmt::format("and {} more", names.size() - most);
    names.resize(most + 1);
  }
  return printable(join(names, ", "));
}

}  // namespace

Network::Network(Fabric fabric, std::span<const std::string> hosts)
    : fabric_(std::move(fabric)), ways_from_(fabric_.devices.size()), devices_(find_hosts(fabric_, hosts)) {
  for (Id link = 0; link < fabric_.links.size(); ++link) {
    ways_from_[fabric_.links[link].from].push_back(2 * link);
    ways_from_[fabric_.links[link].to].push_back(2 * link + 1);
  }
  for (const Id device : devices_) {
    Anchor& anchor = anchors_.emplace_back(Anchor{device});
    if (device == no_id) continue;
    const std::vector<Way>& ways = ways_from_[device];
    if (ways.size() == 1 && !fabric_.devices[end_of(ways[0])].is_host) anchor = {end_of(ways[0]), ways[0]};
    for (const Way way : ways) host_rate_ = std::max(host_rate_, fabric_.links[way / 2].rate);
  }
  add_warnings(hosts);
}

void Network::add_warnings(std::span<const std::string> hosts) {
  std::vector<std::string> missing;
  std::vector<std::string> apart;
  const auto first =
      static_cast<Id>(std::ranges::find_if(devices_, [](Id id) { return id != no_id; }) - devices_.begin());
  for (Id host = 0; host < hosts.size(); ++host) {
    if (devices_[host] == no_id) {
      missing.push_back(hosts[host]);
    } else if (host != first && hops(host, first) == unreachable) {
      apart.push_back(hosts[host]);
    }
  }
  if (!missing.empty()) {
    warnings_.push_back(fmt::format(
        "{} missing from the fabric, and left out of the links' loads: {}{}",
        count_of(missing.size(), "host") + (missing.size() == 1 ? " is" : " are"), some_of(missing),
        fabric_.anonymous ? "" : ". If the map has other names for them, give --name-map"));
  }
  if (!apart.empty()) {
    warnings_.push_back(fmt::format("the fabric has no path from {} to {}, so those bytes load no link",
                                    printable(hosts[first]), some_of(apart)));
  }
}

Id Network::end_of(Way way) const {
  return way % 2 == 0 ? fabric_.links[way / 2].to : fabric_.links[way / 2].from;
}

const std::vector<std::uint16_t>& Network::distances_to(Id device) {
  if (const auto known = distances_.find(device); known != distances_.end()) return known->second;
  if (distances_.size() * ways_from_.size() > max_cached_distances) distances_.clear();
  std::vector<std::uint16_t>& distances = distances_[device];
  distances.assign(ways_from_.size(), unreachable);
  distances[device] = 0;
  std::vector<Id> queue{device};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const Way way : ways_from_[queue[i]]) {
      const Id next = end_of(way);
      if (distances[next] != unreachable || distances[queue[i]] + 3U >= unreachable) continue;
      distances[next] = static_cast<std::uint16_t>(distances[queue[i]] + 1);
      if (!fabric_.devices[next].is_host) queue.push_back(next);
    }
  }
  return distances;
}

std::vector<Way> Network::ways_on(Id device, Id destination) {
  const std::vector<std::uint16_t>& distances = distances_to(destination);
  std::vector<Way> ways;
  for (const Way way : ways_from_[device]) {
    const Id next = end_of(way);
    if (distances[next] + 1 == distances[device] && (next == destination || !fabric_.devices[next].is_host))
      ways.push_back(way);
  }
  return ways;
}

Id Network::hops(Id from, Id to) {
  const Anchor a = anchors_[from];
  const Anchor b = anchors_[to];
  if (a.device == no_id || b.device == no_id) return unreachable;
  const Id distance = distances_to(b.device)[a.device];
  return distance == unreachable ? distance : distance + (a.up == no_id ? 0 : 1) + (b.up == no_id ? 0 : 1);
}

const std::vector<Network::Share>& Network::between(Id from, Id to) {
  if (cached_shares_ > max_cached_shares) {
    routes_.clear();
    cached_shares_ = 0;
  }
  const auto [entry, added] = routes_.try_emplace(std::uint64_t{from} << 32 | to);
  std::vector<Share>& shares = entry->second;
  if (!added) return shares;
  for (std::map<Id, double> reached{{from, 1}}; !reached.empty();) {
    for (const auto& [device, part] : std::exchange(reached, {})) {
      const std::vector<Way> ways = ways_on(device, to);
      double rate = 0;
      for (const Way way : ways) rate += fabric_.links[way / 2].rate;
      for (const Way way : ways)
        reached[end_of(way)] +=
            shares.emplace_back(Share{way, part * fabric_.links[way / 2].rate / rate}).part;
    }
  }
  cached_shares_ += shares.size() + 4;
  effort_ += 30 * static_cast<double>(shares.size());
  return shares;
}

std::span<const Network::Share> Network::route(Id from, Id to) {
  const Anchor a = anchors_[from];
  const Anchor b = anchors_[to];
  if (a.device == no_id || b.device == no_id) return {};
  route_ = between(a.device, b.device);
  if (route_.empty() && a.device != b.device) return {};
  if (a.up != no_id) route_.push_back({a.up, 1});
  if (b.up != no_id) route_.push_back({b.up ^ 1, 1});
  return route_;
}

std::vector<Way> Network::path(Id from, Id to) {
  std::vector<Way> path;
  if (hops(from, to) == unreachable) return path;
  const Anchor a = anchors_[from];
  const Anchor b = anchors_[to];
  if (a.up != no_id) path.push_back(a.up);
  std::size_t choice = to;
  for (Id device = a.device; device != b.device; device = end_of(path.back())) {
    const std::vector<Way> ways = ways_on(device, b.device);
    path.push_back(ways[choice % ways.size()]);
    choice /= ways.size();
  }
  if (b.up != no_id) path.push_back(b.up ^ 1);
  return path;
}

}  // namespace a2av
