// topology.yaml(5): a list of named topologies, each a tree of switches, a list of blocks, or flat.

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "placement/fabric/readers.hpp"
#include "placement/fabric/switch_tree.hpp"

namespace a2av {
namespace {

/// Null if it is not there. Slurm reads keys in any letter case.
YAML::Node member_of(const YAML::Node& map, std::string_view key) {
  if (!map.IsMap()) return {};
  for (const auto& pair : map) {
    if (lowercase(pair.first.Scalar()) == key) return pair.second;
  }
  return {};
}

/// A host list, which may also be written as a sequence.
std::string list_in(const YAML::Node& map, std::string_view key) {
  const YAML::Node value = member_of(map, key);
  if (!value.IsSequence()) return value.Scalar();
  std::string list;
  for (const auto& item : value) list += item.as<std::string>() + ",";
  return list;
}

YAML::Node entries_in(const YAML::Node& topology) {
  const YAML::Node switches = member_of(member_of(topology, "tree"), "switches");
  return switches.IsSequence() ? switches : member_of(member_of(topology, "block"), "blocks");
}

/// The cluster's default, unless only one topology has switches or blocks.
YAML::Node chosen_topology(const YAML::Node& all) {
  std::vector<YAML::Node> usable;
  for (const auto& topology : all) {
    if (all.IsSequence() && entries_in(topology).IsSequence()) usable.push_back(topology);
  }
  if (usable.empty()) fail("no topology has a tree of switches or a list of blocks");
  if (usable.size() == 1) return usable[0];
  for (const YAML::Node& topology : usable) {
    if (!member_of(topology, "cluster_default").as<bool>(false)) continue;
    note(fmt::format("of the file's topologies, the default is used: {}",
                     excerpt(list_in(topology, "topology"))));
    return topology;
  }
  fail("several topologies have switches or blocks; mark the one to use with `cluster_default: true`");
}

}  // namespace

bool is_slurm_yaml_line(std::string_view line) {
  return lowercase(trim(line.substr(line.starts_with('-') ? 1 : 0))).starts_with("topology:") &&
         (line.starts_with('-') || line.starts_with('t'));
}

Fabric read_slurm_yaml(std::string_view text, std::string_view name) try {
  SwitchTree tree;
  const YAML::Node entries = entries_in(chosen_topology(YAML::Load(std::string(text))));
  for (const auto& entry : entries) {
    const bool is_block = member_of(entry, "block").IsScalar();
    const std::string own_name = list_in(entry, is_block ? "block" : "switch");
    if (own_name.empty()) fail("the entry in line {} has no `switch` or `block`", entry.Mark().line + 1);
    tree.add({own_name, is_block, list_in(entry, "nodes"), list_in(entry, "children")});
  }
  return tree.finish();
} catch (const YAML::Exception& error) {
  fail("{}, line {}: this is not valid YAML: {}", name, error.mark.line + 1, printable(error.msg));
} catch (const Error& error) {
  fail("{}: {}", name, error.what());
}

}  // namespace a2av
