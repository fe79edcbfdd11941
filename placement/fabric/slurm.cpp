// topology.conf(5), of the tree and block plugins, and what `scontrol show topology` prints.

#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "placement/fabric/cabling.hpp"
#include "placement/fabric/readers.hpp"
#include "placement/launchers/host_list.hpp"
#include "placement/launchers/nodes.hpp"

namespace a2av {
namespace {

class SlurmReader {
 public:
  void read(const std::string& line) {
    if (lowercase(line).starts_with("include ")) fail("Include is not followed; put that file's lines here");
    if (line.find('=') == std::string::npos && defined_.empty()) return;  // a title, or a shell's prompt
    std::map<std::string, std::string> settings;
    std::string* last = nullptr;
    for (const std::string_view word : words(line)) {
      const std::size_t equals = word.find('=');
      if (equals != std::string_view::npos) {
        *(last = &settings[lowercase(word.substr(0, equals))]) = word.substr(equals + 1);
      } else if (last != nullptr && last->ends_with(',')) {
        *last += word;
      } else {
        fail("{} is not of the form Name=value", excerpt(word));
      }
    }
    if (!settings.empty() && !(settings.size() == 1 && settings.contains("blocksizes"))) add_switch(settings);
  }

  Fabric finish() {
    for (Id id = 0; id < cabling_.fabric.devices.size(); ++id) {
      const Device& device = cabling_.fabric.devices[id];
      if (!device.is_host && !defined_.contains(id))
        fail("the switch {} has no SwitchName line", excerpt(device.name));
    }
    cabling_.fill_in_rates();
    return std::move(cabling_.fabric);
  }

 private:
  void add_switch(std::map<std::string, std::string>& settings) {
    const bool is_block = settings.contains("blockname");
    const std::string& name = settings[is_block ? "blockname" : "switchname"];
    if (name.empty()) fail("the line has no SwitchName");
    const Id parent = cabling_.device(name, false);
    if (!defined_.insert(parent).second) fail("{} is there twice", excerpt(name));
    // scontrol lists all the nodes below an upper switch, as well as its children.
    const bool is_leaf = settings["switches"].empty();
    const std::string& children = settings[is_leaf ? "nodes" : "switches"];
    if (children.empty() && !is_block) fail("{} has neither Nodes nor Switches", excerpt(name));
    const double speed = settings.contains("linkspeed") ? parse_number(settings["linkspeed"]) : unknown;
    if (speed <= 0) fail("LinkSpeed must be above 0");
    for (const std::string& child : expand_host_list(children == "(null)" ? "" : children))
      cabling_.fabric.connect(cabling_.device(child, is_leaf), parent, speed);
    if (!is_block) return;
    const Id above = cabling_.device("all blocks", false);
    defined_.insert(above);
    cabling_.fabric.connect(parent, above, speed);
  }

  Cabling cabling_;
  std::set<Id> defined_;
};

}  // namespace

bool is_slurm_line(std::string_view line) {
  const std::string plain = lowercase(setting_line(line));
  return plain.starts_with("switchname=") || plain.starts_with("blockname=");
}

Fabric read_slurm(std::string_view text, std::string_view name) {
  SlurmReader reader;
  Fabric fabric;
  std::string pending;
  const auto visit = [&](std::string_view line) {
    pending += trim(line.substr(0, line.find('#')));
    if (pending.ends_with('\\')) return pending.pop_back();
    reader.read(setting_line(std::exchange(pending, "")));
  };
  for_each_line(text, name, visit, [&] {
    reader.read(setting_line(pending));
    fabric = reader.finish();
  });
  return fabric;
}

}  // namespace a2av
