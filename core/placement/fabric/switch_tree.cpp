#include "core/placement/fabric/switch_tree.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/placement/launchers/host_list.hpp"

namespace a2av {

void SwitchTree::add(const Switch& entry) {
  const Id parent = cabling_.device(entry.name, false);
  if (!defined_.insert(parent).second) fail("{} is there twice", excerpt(entry.name));
  // scontrol prints "(null)" for an empty list, and all the nodes below an upper switch beside its children.
  const bool is_leaf = entry.switches.empty() || entry.switches == "(null)";
  const std::string& children = is_leaf ? entry.nodes : entry.switches;
  for (const std::string& child : expand_host_list(children == "(null)" ? "" : children))
    cabling_.fabric.connect(cabling_.device(child, is_leaf), parent, entry.speed);
  if (!entry.is_block) return;
  const Id above = cabling_.device("all blocks", false);
  defined_.insert(above);
  cabling_.fabric.connect(parent, above, entry.speed);
}

void SwitchTree::add_torus(const std::string& name, std::array<Id, 3> size,
                           const std::vector<Region>& regions) {
  const double places = static_cast<double>(size[0]) * size[1] * size[2];
  if (places < 1 || places > max_hosts) fail("{} must have from 1 to {} places", excerpt(name), max_hosts);
  const auto first = static_cast<Id>(cabling_.fabric.devices.size());
  for (Id place = 0; place < static_cast<Id>(places); ++place) {
    if (!defined_.insert(cabling_.device(fmt::format("{}/{}", name, place), false)).second ||
        cabling_.fabric.devices.size() != first + place + 1)
      fail("{} is there twice", excerpt(name));
  }
  cabling_.fabric.connect_torus(first, size, unknown);
  for (const auto& [anchor, extent, nodes] : regions) {
    const std::vector<std::string> hosts = expand_host_list(nodes);
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
      if (std::uint64_t{anchor[axis]} + extent[axis] > size[axis])
        fail("a region lies outside {}", excerpt(name));
    }
    if (hosts.size() > std::size_t{extent[0]} * extent[1] * extent[2])
      fail("{} has more nodes than places", excerpt(name));
    for (Id i = 0; i < hosts.size(); ++i) {
      const std::array at{anchor[0] + i % extent[0], anchor[1] + i / extent[0] % extent[1],
                          anchor[2] + i / extent[0] / extent[1]};
      cabling_.fabric.connect(cabling_.device(hosts[i], true),
                              first + at[0] + size[0] * (at[1] + size[1] * at[2]), unknown);
    }
  }
}

void SwitchTree::add_ring(const std::string& name, const std::string& nodes) {
  const std::array<Id, 3> size{static_cast<Id>(expand_host_list(nodes).size()), 1, 1};
  add_torus(name, size, {{{}, size, nodes}});
}

Fabric SwitchTree::finish() {
  for (Id id = 0; id < cabling_.fabric.devices.size(); ++id) {
    const Device& device = cabling_.fabric.devices[id];
    if (!device.is_host && !defined_.contains(id))
      fail("the switch {} has no SwitchName line or entry of its own", excerpt(device.name));
  }
  cabling_.fill_in_rates();
  return std::move(cabling_.fabric);
}

}  // namespace a2av
