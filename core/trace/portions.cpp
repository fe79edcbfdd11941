#include "core/trace/portions.hpp"

#include <unordered_map>

namespace a2av {

std::vector<Portion> node_portions(std::span<const Portion> ranks, std::span<const std::string> hosts) {
  std::vector<Portion> nodes;
  std::unordered_map<std::string_view, std::size_t> known;
  for (const std::string& host : hosts) {
    known.try_emplace(host, nodes.size());
    nodes.push_back({host, {}});
  }
  std::vector<bool> begun(nodes.size() + ranks.size());
  for (const Portion& rank : ranks) {
    if (rank.host.empty()) return {};
    const auto [place, added] = known.try_emplace(rank.host, nodes.size());
    Portion& node = added ? nodes.emplace_back(Portion{rank.host, {}}) : nodes[place->second];
    for (const auto field :
         {&Traffic::sent, &Traffic::received, &Traffic::off_node_sent, &Traffic::off_node_received})
      node.traffic.*field += rank.traffic.*field;
    // A rank whose time is unknown may be the slowest.
    if (!begun[place->second] || std::isnan(rank.time) || rank.time > node.time) node.time = rank.time;
    node.wait = std::fmax(node.wait, rank.wait);
    begun[place->second] = true;
  }
  return nodes;
}

}  // namespace a2av
