#include "exchange/schedule.hpp"

namespace a2av::exchange {

/// Each node's leader collects its ranks' off-node messages, swaps one bundle with each other leader, and
/// hands out what came. On-node messages go directly.
std::vector<Hop> node_route(const Members& members, Rank src, Rank dst) {
  const Rank out = members.leaders[src];
  const Rank in = members.leaders[dst];
  if (out == in) return {};
  std::vector<Hop> hops;
  if (src != out) hops.push_back({0, out});
  hops.push_back({1, in});
  if (dst != in) hops.push_back({2, dst});
  return hops;
}

}  // namespace a2av::exchange
