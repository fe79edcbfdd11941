#pragma once

#include <span>
#include <vector>

#include "core/trace/trace.hpp"

namespace a2av {

/// The messages of all calls with at least `least` bytes, and fewer than twice that.
struct SizeClass {
  Bytes least = 0;
  std::uint64_t messages = 0;
  Bytes bytes = 0;
};

/// From the smallest message's power of two to the largest's.
std::vector<SizeClass> message_sizes(const Trace& trace);

/// How many other ranks a rank ever sends to, and receives from.
struct Peers {
  Rank send = 0;
  Rank receive = 0;
};

std::vector<Peers> peers_by_rank(const Trace& trace);

}  // namespace a2av
