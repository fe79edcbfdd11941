#include "report/text/proposal_text.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"
#include "report/text/links_text.hpp"

namespace a2av {

std::string proposal_text(const Proposal& proposal) {
  const double packed = proposal.predictions[0].loads.busiest_node;
  TextTable table(
      {"<", "<policy", "off-node", "share", "busiest node", "/ packed", "busiest link", "hops", "most"});
  for (const auto& [policy, placement, loads] : proposal.predictions) {
    const auto off_node = static_cast<double>(loads.off_node);
    const bool routed = !std::isnan(loads.mean_hops);
    table.add({policy == proposal.predictions[proposal.chosen].policy ? "*" : "", printable(policy),
               format_bytes(off_node),
               format_percent(off_node / static_cast<double>(std::max<Bytes>(proposal.bytes, 1))),
               format_bytes(loads.busiest_node),
               packed > 0 ? fmt::format("{:.3f}", loads.busiest_node / packed) : "",
               std::isnan(loads.busiest_link) ? "" : format_bytes(loads.busiest_link),
               routed ? fmt::format("{:.2f}", loads.mean_hops) : "",
               routed ? std::to_string(loads.most_hops) : ""});
  }
  std::string text = fmt::format("Predicted loads on {} with {}, summed over the calls:\n{}",
                                 count_of(proposal.nodes.size(), "node"),
                                 count_of(slot_count(proposal.nodes), "slot"), table.text());
  for (const PlacedLinks& placed : proposal.links) text += "\n" + hottest_links_text(placed);
  return text;
}

std::string proposal_json(const Proposal& proposal) {
  const Prediction& chosen = proposal.predictions[proposal.chosen];
  Json json{{"policy", chosen.policy}, {"total_bytes", proposal.bytes}, {"warnings", proposal.warnings}};
  for (const auto& [policy, placement, loads] : proposal.predictions) {
    json["policies"].push_back({{"policy", policy},
                                {"off_node_bytes", loads.off_node},
                                {"busiest_node_bytes", loads.busiest_node},
                                {"busiest_link_bytes", loads.busiest_link},
                                {"mean_hops", loads.mean_hops},
                                {"max_hops", std::isnan(loads.mean_hops) ? Json() : Json(loads.most_hops)}});
  }
  for (const Node& node : proposal.nodes)
    json["nodes"].push_back({{"host", node.name}, {"slots", node.slots}});
  json["node_of_rank"] = chosen.placement.hosts;
  json["slot_of_rank"] = chosen.placement.slots;
  json["links"] = Json::array();
  for (const LinkLoad& link :
       proposal.links.empty() ? std::vector<LinkLoad>() : proposal.links.back().links) {
    json["links"].push_back({{"from", link.from},
                             {"to", link.to},
                             {"cables", link.cables},
                             {"bytes_forward", link.forward},
                             {"bytes_backward", link.backward},
                             {"load_bytes", link.load}});
  }
  return json_text(json);
}

}  // namespace a2av
