#pragma once

#include <string>
#include <vector>

#include "trace/profile.hpp"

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

std::vector<Portion> rank_portions(const Trace& trace, const Profile& profile);

/// A node's bytes are its ranks' together, and its times those of its slowest rank. Empty without hosts.
std::vector<Portion> node_portions(std::span<const Portion> ranks);

}  // namespace a2av
