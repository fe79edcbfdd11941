#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "placement/fabric/fabric.hpp"

namespace a2av {

/// Builds a fabric from a map that may name a device before its record, and lists each cable at both ends.
class Cabling {
 public:
  struct Port {
    Id device = 0;
    std::uint64_t number = 0;

    auto operator<=>(const Port&) const = default;
  };

  Id device(const std::string& name, bool is_host) {
    const auto [known, added] = ids_.try_emplace((is_host ? "h" : "s") + name);
    if (added) known->second = fabric.add({name, is_host, {name}});
    return known->second;
  }

  void cable(Port from, Port to, double rate) {
    if (cables_.insert(std::minmax(from, to)).second) fabric.connect(from.device, to.device, rate);
  }

  Fabric fabric;

 private:
  std::unordered_map<std::string, Id> ids_;
  std::set<std::pair<Port, Port>> cables_;
};

}  // namespace a2av
