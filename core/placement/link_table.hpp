#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/files.hpp"
#include "core/placement/loads.hpp"

namespace a2av {

/// The cables between two devices, and the bytes on them over the whole trace.
struct LinkLoad {
  std::string from;
  std::string to;
  bool from_host = false;
  bool to_host = false;
  Id cables = 0;
  double forward = 0;
  double backward = 0;
  /// The busier direction of one cable, by `Network::cost_of`.
  double load = 0;

  bool operator==(const LinkLoad&) const = default;
};

/// The links that carry bytes, hottest first.
std::vector<LinkLoad> link_loads(const Network& network, const Loads& loads);

struct PlacedLinks {
  std::string placement;
  std::vector<LinkLoad> links;
};

/// A result's links.csv.
void write_link_table(Output& output, std::span<const PlacedLinks> placements);
std::vector<PlacedLinks> parse_link_table(std::string_view text, std::string_view name);

}  // namespace a2av
