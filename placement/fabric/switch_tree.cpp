#include "placement/fabric/switch_tree.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "placement/launchers/host_list.hpp"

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
