#pragma once

#include <string>
#include <vector>

#include "core/base/quantile.hpp"
#include "core/trace/traffic.hpp"

namespace a2av {

/// A rank's or a node's part in a whole trace, in an application or in a replay.
struct Portion {
  std::string host;
  Traffic traffic;
  double time = unknown;
  double wait = unknown;

  /// What is left of the time after the last rank's arrival, if both come from one run.
  [[nodiscard]] double transfer() const { return std::isnan(wait) ? time : std::max(time - wait, 0.0); }
};

/// A node's bytes are its ranks' together. Its time and its wait are each the longest of its ranks'.
/// The nodes are those of `hosts`, and then others as they come. Empty if a rank has no host.
std::vector<Portion> node_portions(std::span<const Portion> ranks, std::span<const std::string> hosts = {});

}  // namespace a2av
