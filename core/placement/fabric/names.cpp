// From adapters to hosts.

#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/placement/fabric/fabric.hpp"
#include "core/placement/launchers/host_list.hpp"

namespace a2av {
namespace {

/// The same for "0x0008F104", "H-0008f104", "8f104" and "00:08:f1:04".
std::string address_key(std::string_view address) {
  const std::string lower = lowercase(address);
  std::string digits = lower;
  for (const char* prefix : {"0x", "h-", "s-"}) {
    if (digits.starts_with(prefix)) digits.erase(0, 2);
  }
  std::erase_if(digits, [](char c) { return c == ':' || c == '-'; });
  if (digits.find_first_not_of("0123456789abcdef") != std::string::npos) return lower;
  return digits.erase(0, digits.find_first_not_of('0'));
}

}  // namespace

void apply_name_map(Fabric& fabric, std::string_view map, std::string_view name) {
  std::unordered_map<std::string, Id> devices;
  for (Id id = 0; id < fabric.devices.size(); ++id) {
    devices.try_emplace(address_key(fabric.devices[id].name), id);
    for (const std::string& address : fabric.devices[id].addresses)
      devices.try_emplace(address_key(address), id);
  }
  bool used = false;
  for_each_line(map, name, [&](std::string_view line) {
    const auto parts = words(line.substr(0, line.find('#')), " \t,;=\"");
    if (parts.size() < 2) return;
    // A table may as well have the name first, and an adapter that has no name yet is known by its address.
    for (const bool name_first : {false, true}) {
      const auto found = devices.find(address_key(parts[name_first ? 1 : 0]));
      if (found == devices.end()) continue;
      Device& device = fabric.devices[found->second];
      device.name = name_first || device.is_host
                        ? std::string(parts[name_first ? 0 : 1])
                        : join(std::vector<std::string>(parts.begin() + 1, parts.end()), " ");
      device.nameless = false;
      used = true;
      return;
    }
  });
  if (!used)
    fail("{} names nothing in the fabric; each line should be an adapter's address, then its host's name",
         name);
  fabric.anonymous = false;
}

void merge_adapters(Fabric& fabric) {
  std::unordered_map<std::string, Id> hosts;
  std::vector<Device> devices;
  std::vector<Id> merged;
  for (Device& device : fabric.devices) {
    const auto next = static_cast<Id>(devices.size());
    merged.push_back(device.is_host ? hosts.try_emplace(host_key(device.name), next).first->second : next);
    if (merged.back() == next) devices.push_back(std::move(device));
  }
  fabric.devices = std::move(devices);
  for (Link& link : fabric.links) link = {merged[link.from], merged[link.to], link.rate};
  std::erase_if(fabric.links, [](const Link& link) { return link.from == link.to; });
}

}  // namespace a2av
