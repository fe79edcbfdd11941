#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/ids.hpp"
#include "core/base/quantile.hpp"

namespace a2av {

inline constexpr std::size_t max_fabric_links = 4'000'000;

struct Device {
  std::string name;
  bool is_host = false;
  std::vector<std::string> addresses{};  ///< by which a name map may know it
  bool nameless = false;                 ///< its name is only its address
  bool aggregates = false;  ///< it looks like an adapter, and is the part of a switch that does reductions
};

/// One cable, which carries both directions.
struct Link {
  Id from = 0;
  Id to = 0;
  double rate = 1;
};

struct Fabric {
  std::vector<Device> devices;
  std::vector<Link> links;
  bool rates_known = false;  ///< rates are bytes per second; otherwise only their ratios mean anything
  bool anonymous = false;    ///< a shape, whose hosts stand for any
  double latency = unknown;  ///< seconds per link

  Id add(Device device);
  void connect(Id from, Id to, double rate);
  /// Joins the devices from `first` on into a torus, with the first dimension fastest.
  void connect_torus(Id first, std::span<const Id> size, double rate);
};

/// Slurm's topology.conf or .yaml, ibnetdiscover's output, a GM map, or a shape. `name` is the file's path,
/// beside which an `Include` is looked for.
Fabric parse_fabric(std::string_view text, std::string_view name);

/// Renames the devices that `map` lists, a line each: address, then name.
void apply_name_map(Fabric& fabric, std::string_view map, std::string_view name);

/// Adapters with the same host's name become one host with several links.
void merge_adapters(Fabric& fabric);

/// All three steps. `source` is a file or a shape; `name_map` is a file.
Fabric read_fabric(const std::string& source, const std::optional<std::string>& name_map);

/// Those that have a name, in the order of the map.
std::vector<std::string> host_names(const Fabric& fabric);
/// The same, but throws an Error if there is none.
std::vector<std::string> required_host_names(const Fabric& fabric);

/// Bytes per second, from "100Gbit/s", "100Gbps" or "12.5GB/s".
double parse_rate(std::string_view text);

}  // namespace a2av
