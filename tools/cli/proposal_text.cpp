#include "tools/cli/proposal_text.hpp"

#include <algorithm>

#include "analysis/statistics/verdict.hpp"
#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "report/answers/platform.hpp"

namespace a2av {

namespace {

/// The quickest first.
std::string policy_times_text(const Proposal& proposal) {
  std::vector<const PolicyLoads*> ranked;
  for (const PolicyLoads& policy : proposal.predictions) ranked.push_back(&policy);
  const auto judged = proposal.all_bytes ? &PolicyLoads::with_rest : &PolicyLoads::as_it_is;
  std::ranges::stable_sort(ranked, {},
                           [&](const PolicyLoads* policy) { return (policy->*judged).seconds.value; });
  const PolicyLoads& chosen = proposal.predictions[proposal.chosen];
  const std::string& first = proposal.predictions[0].policy;
  TextTable table(
      {"<", "<policy", "time", "/ " + first, "range", "calls alone", "with sparse", "/ " + first});
  for (const PolicyLoads* policy : ranked) {
    const auto& [seconds, ratio] = policy->*judged;
    table.add({policy == &chosen ? "*" : "", printable(policy->policy), format_time(seconds.value),
               fmt::format("{:.2f}", ratio.value),
               ratio.low < ratio.high ? fmt::format("{:.2f} to {:.2f}", ratio.low, ratio.high) : "",
               proposal.all_bytes ? format_time(policy->as_it_is.seconds.value) : "",
               format_time(policy->all_at_once.seconds.value),
               fmt::format("{:.2f}", policy->all_at_once.ratio.value)});
  }
  std::string text =
      fmt::format("Predicted time of the calls{} ({}):\n{}", proposal.all_bytes ? " and the rest" : "",
                  printable(proposal.platform), table.text());
  const Estimate& ratio = chosen.as_it_is.ratio;
  if (proposal.chosen != 0 && verdict_of((chosen.*judged).ratio, usual_threshold) != Verdict::faster)
    text += fmt::format("No clear gain is predicted for {}.\n", printable(chosen.policy));
  if (const Estimate& sparse = chosen.all_at_once.ratio;
      verdict_of(sparse, usual_threshold) == Verdict::faster &&
      sparse.value < ratio.value - 2 * usual_threshold) {
    text += fmt::format(
        "The library's algorithm hides its gain. With the exchange sparse, which `a2av tune` can set, it "
        "saves {}{}.\n",
        format_percent(1 - sparse.value), proposal.all_bytes ? " of the calls' time" : "");
  }
  return text + "\n";
}

}  // namespace

std::string proposal_text(const Proposal& proposal) {
  TextTable table({"<", "<policy", "off-node", "share", "busiest node", "busiest link", "hops", "most"});
  const Bytes bytes = proposal.all_bytes.value_or(proposal.bytes);
  for (const PolicyLoads& each : proposal.predictions) {
    const std::string& policy = each.policy;
    const Loads& loads = proposal.all_bytes ? each.all_loads : each.loads;
    const auto off_node = static_cast<double>(loads.off_node);
    const bool routed = !std::isnan(loads.mean_hops);
    table.add({policy == proposal.predictions[proposal.chosen].policy ? "*" : "", printable(policy),
               format_bytes(off_node),
               format_percent(off_node / static_cast<double>(std::max<Bytes>(bytes, 1))),
               format_bytes(loads.busiest_node),
               std::isnan(loads.busiest_link) ? "" : format_bytes(loads.busiest_link),
               routed ? fmt::format("{:.2f}", loads.mean_hops) : "",
               routed ? std::to_string(loads.most_hops) : ""});
  }
  std::string text = proposal.platform.empty() ? "" : policy_times_text(proposal);
  text += fmt::format("Loads on {} with {}, summed over the calls{}:\n{}",
                      count_of(proposal.nodes.size(), "node"), count_of(slot_count(proposal.nodes), "slot"),
                      proposal.all_bytes ? " and the rest" : "", table.text());
  report::Document links;
  for (const PlacedLinks& placed : proposal.links) add_hottest_links(links, placed);
  return text + (proposal.links.empty() ? "" : "\n" + terminal_text(links));
}

std::string proposal_json(const Proposal& proposal) {
  const PolicyLoads& chosen = proposal.predictions[proposal.chosen];
  Json json{{"policy", chosen.policy}, {"total_bytes", proposal.bytes}, {"warnings", proposal.warnings}};
  for (const auto& [policy, placement, loads, as_it_is, all_at_once, all_loads, with_rest] :
       proposal.predictions) {
    json["policies"].push_back({{"policy", policy},
                                {"predicted_s", as_it_is.seconds.value},
                                {"predicted_low_s", as_it_is.seconds.low},
                                {"predicted_high_s", as_it_is.seconds.high},
                                {"predicted_sparse_s", all_at_once.seconds.value},
                                {"off_node_bytes", loads.off_node},
                                {"busiest_node_bytes", loads.busiest_node},
                                {"busiest_link_bytes", loads.busiest_link},
                                {"mean_hops", loads.mean_hops},
                                {"max_hops", std::isnan(loads.mean_hops) ? Json() : Json(loads.most_hops)}});
    if (proposal.all_bytes)
      json["policies"].back()["with_rest"] = {{"predicted_s", with_rest.seconds.value},
                                              {"predicted_low_s", with_rest.seconds.low},
                                              {"predicted_high_s", with_rest.seconds.high},
                                              {"off_node_bytes", all_loads.off_node},
                                              {"busiest_node_bytes", all_loads.busiest_node}};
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
