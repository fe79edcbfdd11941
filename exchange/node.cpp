#include <unordered_map>

#include "exchange/schedule.hpp"

namespace a2av::exchange {

Nodes::Nodes(std::span<const std::uint64_t> node_of_rank) {
  std::unordered_map<std::uint64_t, Id> numbers;
  for (Rank rank = 0; const std::uint64_t node : node_of_rank) {
    const Id number =
        node_.emplace_back(numbers.try_emplace(node, static_cast<Id>(numbers.size())).first->second);
    members_.resize(numbers.size());
    slot_.push_back(static_cast<Rank>(members_[number].size()));
    members_[number].push_back(rank++);
  }
}

/// First among the equal slots of all nodes, and then within each node.
std::vector<Hop> two_level_route(const Members& members, Rank src, Rank dst) {
  const Rank relay = members.nodes->counterpart(src, dst);
  std::vector<Hop> hops;
  if (relay != src) hops.push_back({0, relay});
  if (relay != dst) hops.push_back({1, dst});
  return hops;
}

/// Each node's leader collects its ranks' off-node messages, swaps one bundle with each other leader, and
/// hands out what came. On-node messages go directly.
std::vector<Hop> node_route(const Members& members, Rank src, Rank dst) {
  const Rank out = members.nodes->leader_of(src);
  const Rank in = members.nodes->leader_of(dst);
  if (out == in) return {};
  std::vector<Hop> hops;
  if (src != out) hops.push_back({0, out});
  hops.push_back({1, in});
  if (dst != in) hops.push_back({2, dst});
  return hops;
}

}  // namespace a2av::exchange
