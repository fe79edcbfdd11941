#include "trace/portions.hpp"

#include <unordered_map>

namespace a2av {

std::vector<Portion> rank_portions(const Trace& trace, const Profile& profile) {
  const bool named = has_nodes(trace);
  std::vector<Portion> portions;
  for (const Traffic& traffic : traffic_by_rank(trace)) {
    const std::size_t rank = portions.size();
    Portion& portion =
        portions.emplace_back(Portion{named ? trace.hosts[trace.processes[rank].host] : "", traffic});
    if (profile.ranks.empty()) continue;
    portion.time = profile.ranks[rank].time;
    portion.wait = profile.ranks[rank].wait;
  }
  return portions;
}

std::vector<Portion> node_portions(std::span<const Portion> ranks) {
  std::vector<Portion> nodes;
  std::unordered_map<std::string_view, std::size_t> known;
  for (const Portion& rank : ranks) {
    if (rank.host.empty()) return {};
    const auto [place, added] = known.try_emplace(rank.host, nodes.size());
    Portion& node =
        added ? nodes.emplace_back(Portion{rank.host, {}, rank.time, rank.wait}) : nodes[place->second];
    for (const auto field :
         {&Traffic::sent, &Traffic::received, &Traffic::off_node_sent, &Traffic::off_node_received})
      node.traffic.*field += rank.traffic.*field;
    if (std::isnan(rank.time) ? rank.wait > node.wait : rank.time > node.time) {
      node.time = rank.time;
      node.wait = rank.wait;
    }
  }
  return nodes;
}

}  // namespace a2av
