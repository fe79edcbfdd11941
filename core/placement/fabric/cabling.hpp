#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "core/placement/fabric/fabric.hpp"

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

  /// A link of unknown rate is taken to be like the rest. Returns whether any was known.
  bool fill_in_rates() {
    std::vector<double> rates;
    for (const Link& link : fabric.links) rates.push_back(link.rate);
    const double usual = median(rates);
    for (Link& link : fabric.links) {
      if (std::isnan(link.rate)) link.rate = std::isnan(usual) ? 1 : usual;
    }
    return !std::isnan(usual);
  }

  Fabric fabric;

 private:
  std::unordered_map<std::string, Id> ids_;
  std::set<std::pair<Port, Port>> cables_;
};

}  // namespace a2av
