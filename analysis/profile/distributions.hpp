#pragma once

#include <span>
#include <vector>

#include "analysis/profile/profile.hpp"

namespace a2av {

/// The messages of all calls with at least `least` bytes, and fewer than twice that.
struct SizeClass {
  Bytes least = 0;
  std::uint64_t messages = 0;
  Bytes bytes = 0;
};

/// How many other ranks a rank ever sends to, and receives from.
struct Peers {
  Rank send = 0;
  Rank receive = 0;
};

/// What only the pictures of a trace need.
struct Distributions {
  std::vector<SizeClass> sizes;  ///< from the smallest message's power of two to the largest's
  std::vector<Peers> peers;      ///< per rank
  std::vector<Portion> ranks;
};

Distributions distributions_of(const Trace& trace, const Profile& profile);

}  // namespace a2av
