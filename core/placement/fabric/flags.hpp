#pragma once

#include <optional>

#include "core/base/error.hpp"
#include "core/base/options.hpp"
#include "core/placement/fabric/fabric.hpp"

// The flags of every program that takes a fabric.

namespace a2av {

inline Flag fabric_flag() {
  return {
      "fabric", "FILE",
      "a topology.conf or .yaml, ibnetdiscover's output, a GM map, or a shape such as fat-tree:8x8,spines=4"};
}
inline Flag name_map_flag() {
  return {"name-map", "FILE", "lines of an adapter's address and its host's name"};
}

struct FabricSource {
  std::string fabric;
  std::optional<std::string> name_map;

  [[nodiscard]] Fabric read() const { return read_fabric(fabric, name_map); }
};

inline std::optional<FabricSource> fabric_source(const Arguments& arguments) {
  if (arguments.has("fabric")) return FabricSource{arguments.required("fabric"), arguments.text("name-map")};
  if (arguments.has("name-map")) fail_usage("--name-map needs --fabric");
  return std::nullopt;
}

}  // namespace a2av
