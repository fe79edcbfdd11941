#include "exchange/schedule.hpp"

namespace a2av::exchange {

/// Bruck's algorithm: in stage k, every message whose distance to its receiver has bit k set moves 2^k ranks
/// on.
std::vector<Hop> bruck_route(const Members& members, Rank src, Rank dst) {
  const Rank distance = (dst + members.size - src) % members.size;
  std::vector<Hop> hops;
  Rank at = src;
  for (Id stage = 0; distance >> stage != 0; ++stage) {
    if ((distance >> stage & 1) == 0) continue;
    at = (at + (Rank{1} << stage)) % members.size;
    hops.push_back({stage, at});
  }
  return hops;
}

}  // namespace a2av::exchange
