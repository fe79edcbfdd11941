// topology.yaml(5): a list of named topologies, each a tree of switches, a list of blocks, rings or toruses,
// or flat.

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/yaml.hpp"
#include "core/placement/fabric/readers.hpp"
#include "core/placement/fabric/switch_tree.hpp"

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
  for (const auto& [kind, list] :
       {std::pair("tree", "switches"), {"block", "blocks"}, {"ring", "rings"}, {"torus3d", "toruses"}}) {
    if (const YAML::Node entries = member_of(member_of(topology, kind), list); entries.IsSequence())
      return entries;
  }
  return {};
}

std::array<Id, 3> point_in(const YAML::Node& map, std::string_view key) {
  const auto along = [&](std::string_view axis) { return member_of(member_of(map, key), axis).as<Id>(0); };
  return {along("x"), along("y"), along("z")};
}

void add_torus(const YAML::Node& torus, SwitchTree& tree) {
  std::vector<SwitchTree::Region> regions{{{}, point_in(torus, "dims"), list_in(torus, "nodes")}};
  for (const auto& region : member_of(torus, "regions"))
    regions.push_back({point_in(region, "anchor"), point_in(region, "dims"), list_in(region, "nodes")});
  tree.add_torus(list_in(torus, "name"), regions[0].size, regions);
}

/// The cluster's default, unless only one topology is not flat.
YAML::Node chosen_topology(const YAML::Node& all) {
  std::vector<YAML::Node> usable;
  for (const auto& topology : all) {
    if (all.IsSequence() && entries_in(topology).IsSequence()) usable.push_back(topology);
  }
  if (usable.empty()) fail("no topology has a tree of switches, or blocks, rings or toruses");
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
  const YAML::Node entries = entries_in(chosen_topology(only_document(std::string(text))));
  for (const auto& entry : entries) {
    if (member_of(entry, "ring").IsScalar()) {
      tree.add_ring(list_in(entry, "ring"), list_in(entry, "nodes"));
      continue;
    }
    if (member_of(entry, "dims").IsMap()) {
      add_torus(entry, tree);
      continue;
    }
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
