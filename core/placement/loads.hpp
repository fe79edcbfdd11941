#pragma once

#include <span>
#include <vector>

#include "core/placement/fabric/network.hpp"
#include "core/trace/trace.hpp"

namespace a2av {

/// What a placement is predicted to put on the nodes and links, in bytes over the whole trace.
struct Loads {
  Bytes off_node = 0;
  /// The sum over the calls of the busiest node's off-node bytes, in the larger direction.
  double busiest_node = 0;
  /// Likewise for the busiest direction of a link, by `Network::cost_of`. The rest needs a network too.
  double busiest_link = unknown;
  double mean_hops = unknown;  ///< of an off-node byte
  Id most_hops = 0;
  std::vector<double> ways{};
};

/// `network` may be null.
Loads loads_of(const Trace& trace, std::span<const HostId> host_of_rank, Network* network);

/// The bytes between hosts in one call of the pattern, those within a host included, and those to self not.
std::vector<Cell> host_cells(const Trace& trace, const Pattern& pattern,
                             std::span<const HostId> host_of_rank);

/// Clearly: the busiest node's, the busiest link's, or the off-node bytes.
bool lowers_a_load(const Loads& loads, const Loads& before);

}  // namespace a2av
