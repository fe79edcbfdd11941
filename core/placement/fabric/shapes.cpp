// A fabric from a few words: "fat-tree:8x8,spines=4,rate=100Gbit/s".

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/named.hpp"
#include "core/base/units.hpp"
#include "core/placement/fabric/readers.hpp"
#include "core/placement/launchers/host_list.hpp"
#include "core/placement/launchers/nodes.hpp"

namespace a2av {
namespace {

class Builder {
 public:
  /// Switches `prefix`0, `prefix`1, ..., each with `hosts` hosts. Returns the first; the others follow it.
  Id switches(const char* prefix, Id count, Id hosts = 0) {
    const auto first = static_cast<Id>(fabric.devices.size());
    for (Id i = 0; i < count; ++i) fabric.add({prefix + std::to_string(i)});
    for (Id i = 0; i < count * hosts; ++i)
      connect(fabric.add({"node" + std::to_string(i), true}), first + i / hosts);
    return first;
  }
  void connect(Id from, Id to) { fabric.connect(from, to, rate); }

  std::vector<Id> size;
  std::optional<Id> spines;
  std::optional<Id> cores;
  double rate = 1;
  Fabric fabric;
};

void build_star(Builder& shape) { shape.switches("switch", 1, shape.size[0]); }

/// Every leaf reaches every spine of its pod. The k-th spines of all pods share their own `cores`.
void build_fat_tree(Builder& shape) {
  if (shape.cores && shape.size.size() == 2) fail("only a fat tree with pods has cores");
  if (shape.size.size() == 2) shape.size.insert(shape.size.begin(), 1);
  const Id pods = shape.size[0];
  const Id leaves = shape.size[1];
  const Id spines = shape.spines.value_or(shape.size[2]);
  const Id cores = pods > 1 ? shape.cores.value_or(leaves) : 0;
  if (std::uint64_t{pods} * spines * (leaves + cores) > max_fabric_links)
    fail("the fabric has more than {} links, which is the limit", format_count(max_fabric_links));
  const Id first_leaf = shape.switches("leaf", pods * leaves, shape.size[2]);
  const Id first_spine = shape.switches("spine", pods * spines);
  const Id first_core = shape.switches("core", spines * cores);
  for (Id spine = 0; spine < pods * spines; ++spine) {
    for (Id leaf = 0; leaf < leaves; ++leaf)
      shape.connect(first_leaf + spine / spines * leaves + leaf, first_spine + spine);
    for (Id core = 0; core < cores; ++core)
      shape.connect(first_spine + spine, first_core + spine % spines * cores + core);
  }
}

/// All switches of a group are linked, and each pair of groups has one link.
void build_dragonfly(Builder& shape) {
  const Id groups = shape.size[0];
  const Id size = shape.size[1];
  const Id first = shape.switches("switch", groups * size, shape.size[2]);
  for (Id group = 0; group < groups; ++group) {
    const Id own = first + group * size;
    for (Id a = 0; a < size; ++a) {
      for (Id b = 0; b < a; ++b) shape.connect(own + b, own + a);
    }
    for (Id other = 0; other < group; ++other)
      shape.connect(first + other * size + (group - 1) % size, own + other % size);
  }
}

void build_torus(Builder& shape) {
  Id count = 1;
  for (const Id length : shape.size) count *= length;
  shape.fabric.connect_torus(shape.switches("router", count, 1), shape.size, shape.rate);
}

struct ShapeRow {
  std::string_view name;
  std::string_view size;
  std::size_t fewest;
  std::size_t most;
  void (*build)(Builder&);
};

constexpr auto shapes =
    std::to_array<ShapeRow>({{"star", "HOSTS", 1, 1, build_star},
                             {"fat-tree", "[PODSx]LEAVESxHOSTS", 2, 3, build_fat_tree},
                             {"dragonfly", "GROUPSxSWITCHESxHOSTS", 3, 3, build_dragonfly},
                             {"torus", "XxY[xZ...]", 1, 6, build_torus}});

const ShapeRow* shape_named(std::string_view word) {
  std::string name = lowercase(word);
  if (name == "fattree" || name == "fat_tree") name = "fat-tree";
  const auto* row = std::ranges::find(shapes, name, &ShapeRow::name);
  return row == shapes.end() ? nullptr : row;
}

Id parse_part_count(std::string_view text) {
  const std::uint64_t count = parse_count(text);
  if (count == 0 || count > max_hosts) fail("{} is not from 1 to {}", excerpt(text), format_count(max_hosts));
  return static_cast<Id>(count);
}

void read_setting(Builder& shape, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  const std::string key = lowercase(setting.substr(0, equals));
  const std::string_view value = setting.substr(equals + 1);
  if (key == "spines") {
    shape.spines = parse_part_count(value);
  } else if (key == "cores") {
    shape.cores = parse_part_count(value);
  } else if (key == "rate") {
    shape.rate = parse_rate(value);
    shape.fabric.rates_known = true;
  } else if (key == "latency") {
    shape.fabric.latency = parse_time(value);
  } else {
    fail("{} is not one of: rate=, latency=, spines=, cores=", excerpt(setting));
  }
}

constexpr std::string_view separators = " ,;:";

Fabric build(const std::string& description) {
  const auto parts = words(description, separators);
  const ShapeRow& row = *shape_named(parts[0]);
  Builder shape;
  double hosts = 1;
  const std::string size =
      parts.size() > 1 && parts[1].find('=') == std::string_view::npos ? lowercase(parts[1]) : "";
  for (const std::string_view length : words(size, "x*"))
    hosts *= shape.size.emplace_back(parse_part_count(length));
  if (shape.size.size() < row.fewest || shape.size.size() > row.most)
    fail("write it as {}:{}", row.name, row.size);
  if (hosts > max_hosts)
    fail("the fabric has more than {} hosts, which is the limit", format_count(max_hosts));
  for (const std::string_view setting : std::span(parts).subspan(2)) read_setting(shape, setting);
  if ((shape.spines || shape.cores) && row.build != build_fat_tree)
    fail("only a fat tree has spines and cores");
  row.build(shape);
  shape.fabric.anonymous = true;
  return std::move(shape.fabric);
}

}  // namespace

bool is_shape_line(std::string_view line) {
  const std::string plain = setting_line(line.substr(0, 80));
  const auto parts = words(plain, separators);
  return !parts.empty() && shape_named(parts[0]) != nullptr;
}

Fabric read_shape(std::string_view text, std::string_view name) {
  std::string description;
  for (Lines lines(text); lines.next();) {
    if (!description.empty() || is_shape_line(trim(lines.line())))
      description += setting_line(trim(lines.line())) + " ";
  }
  try {
    return build(description);
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
}

}  // namespace a2av
