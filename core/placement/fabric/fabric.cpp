#include "core/placement/fabric/fabric.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/placement/fabric/readers.hpp"

namespace a2av {
namespace {

struct Format {
  FabricTest* has_line;
  FabricReader* read;
};

constexpr auto formats = std::to_array<Format>({{is_slurm_line, read_slurm},
                                                {is_slurm_yaml_line, read_slurm_yaml},
                                                {is_ports_line, read_ibnetdiscover},
                                                {is_ibnetdiscover_line, read_ibnetdiscover},
                                                {is_gm_line, read_gm},
                                                {is_shape_line, read_shape}});

constexpr std::string_view shape_examples = "star:16, fat-tree:8x8, dragonfly:4x4x2 or torus:4x4";

}  // namespace

Id Fabric::add(Device device) {
  if (devices.size() >= max_fabric_links)
    fail("the fabric has more than {} hosts and switches, which is the limit",
         format_count(max_fabric_links));
  devices.push_back(std::move(device));
  return static_cast<Id>(devices.size() - 1);
}

void Fabric::connect(Id from, Id to, double rate) {
  if (links.size() >= max_fabric_links)
    fail("the fabric has more than {} links, which is the limit", format_count(max_fabric_links));
  if (from != to) links.push_back({from, to, rate});
}

void Fabric::connect_torus(Id first, std::span<const Id> size, double rate) {
  Id count = 1;
  for (const Id length : size) count *= length;
  Id stride = 1;
  for (const Id length : size) {
    for (Id at = 0; at < count; ++at) {
      const bool wraps = at / stride % length == length - 1;
      if (!wraps || length > 2)
        connect(first + at, first + (wraps ? at - (length - 1) * stride : at + stride), rate);
    }
    stride *= length;
  }
}

Fabric parse_fabric(std::string_view text, std::string_view name) {
  for (Lines lines(text); lines.next();) {
    for (const Format& format : formats) {
      if (!format.has_line(trim(lines.line()))) continue;
      Fabric fabric = format.read(text, name);
      if (std::ranges::none_of(fabric.devices, &Device::is_host)) fail("{} has no hosts", name);
      return fabric;
    }
  }
  fail("{} is not a topology.conf or .yaml, the output of ibnetdiscover, a GM map, or a shape such as {}",
       name, shape_examples);
}

Fabric read_fabric(const std::string& source, const std::optional<std::string>& name_map) {
  const bool is_file = path_exists(source);
  if (!is_file && !is_shape_line(source))
    fail("--fabric: {} is neither a file nor a shape such as {}", excerpt(source), shape_examples);
  Fabric fabric = is_file ? parse_fabric(read_text(source), source) : parse_fabric(source, "--fabric");
  if (name_map) apply_name_map(fabric, read_text(*name_map), *name_map);
  const auto adapters = std::ranges::count_if(
      fabric.devices, [](const Device& each) { return each.is_host && !each.aggregates; });
  const auto dropped = std::ranges::count_if(
      fabric.devices, [](const Device& each) { return each.is_host && !each.aggregates && each.nameless; });
  if (dropped > 0 && dropped < adapters)
    warn(fmt::format(
        "{} of the {} adapters in {} name no host, and are left out; --name-map gives their hosts", dropped,
        adapters, printable(source)));
  merge_adapters(fabric);
  return fabric;
}

std::vector<std::string> host_names(const Fabric& fabric) {
  std::vector<std::string> names;
  for (const Device& device : fabric.devices) {
    if (device.is_host && !device.nameless) names.push_back(device.name);
  }
  return names;
}

std::vector<std::string> required_host_names(const Fabric& fabric) {
  std::vector<std::string> names = host_names(fabric);
  if (names.empty())
    fail(
        "the fabric's map knows its adapters only by their addresses; give their hosts' names with "
        "--name-map");
  return names;
}

double parse_rate(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  std::string_view unit = trim(text.substr(digits));
  double rate = as_number(text.substr(0, digits)).value_or(0);
  if (const std::size_t prefix = std::string_view("kmgt").find(lowercase(unit.substr(0, 1)));
      !unit.empty() && prefix != std::string_view::npos) {
    const bool binary = unit.substr(1).starts_with('i');
    rate *= std::pow(binary ? 1024 : 1000, prefix + 1);
    unit.remove_prefix(binary ? 2 : 1);
  }
  for (const std::string_view ending : {"/second", "/sec", "/s", "ps"}) {
    if (lowercase(unit).ends_with(ending)) unit = trim(unit.substr(0, unit.size() - ending.size()));
  }
  const std::string word = lowercase(unit);
  const bool bits = unit == "b" || word == "bit" || word == "bits";
  if (!(rate >= 1 && rate < 1e18) || (!bits && unit != "B" && word != "byte" && word != "bytes"))
    fail("{} is not a rate such as 100Gbit/s or 12.5GB/s", excerpt(text));
  return bits ? rate / 8 : rate;
}

}  // namespace a2av
