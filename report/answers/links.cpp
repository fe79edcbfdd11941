#include "core/base/units.hpp"
#include "report/answers/platform.hpp"

namespace a2av::report {
namespace {

std::vector<std::string> slow_host_findings(const Context& context, const HostFigures& hosts) {
  std::vector<std::string> findings;
  for (const auto& [host, link, on_node] : hosts.slow) {
    const HostRates& rates = context.rates[host];
    if (link < 1)
      findings.push_back(fmt::format("{} is slow: its link sends {} and receives {}, {} of the usual rate.",
                                     context.hosts[host], formatted(rates.sent, "rate"),
                                     formatted(rates.received, "rate"), format_percent(link)));
    if (on_node < 1)
      findings.push_back(fmt::format("{} is slow: it moves {} among its own ranks, {} of the usual rate.",
                                     context.hosts[host], formatted(rates.on_node, "rate"),
                                     format_percent(on_node)));
  }
  return findings;
}

void add_usual_rates(Document& document, const HostRates& usual) {
  if (!std::isnan(usual.on_node))
    document.say("A node moves {} among its own ranks.", formatted(usual.on_node, "rate"));
  if (!std::isnan(usual.to_self))
    document.say("A node's ranks copy {} to themselves.", formatted(usual.to_self, "rate"));
  if (!std::isnan(usual.sent))
    document.say("A node's link sends {} and receives {}.", formatted(usual.sent, "rate"),
                 formatted(usual.received, "rate"));
}

}  // namespace

void add_rates(Document& document, const Context& context, const HostFigures& hosts) {
  add_usual_rates(document, hosts.usual);
  for (const std::string& finding : slow_host_findings(context, hosts)) document.say("{}", finding);
}

std::vector<std::string> link_check_findings(const LinkCheck& check, const HostFigures& hosts) {
  if (check.hosts.size() == 1) return {"There is one host, so no link was measured."};
  if (check.hosts.size() == 2)
    return {"Two hosts have one rate between them. It takes three to tell which end is slow."};
  if (hosts.slow.empty())
    return {fmt::format("Every host's link reaches {:.0f}% of the usual rate or more.", 100 * slow_share)};
  std::vector<std::string> findings = slow_host_findings(check, hosts);
  std::vector<std::string> names;
  for (const SlowHost& slow : hosts.slow) names.push_back(check.hosts[slow.host]);
  findings.push_back("Tell the administrators. Until then: sbatch " +
                     shell_line(std::vector{"--exclude=" + join(names, ",")}));
  return findings;
}

Figure rates_figure(const Context& context, const HostFigures& hosts) {
  constexpr std::size_t most_hosts = 16;
  Figure figure("rows", "What each link delivers",
                "Large messages, in the slower direction. hosts.csv has them all.",
                {{"host", "text", "label"},
                 {"ranks", "count"},
                 {"rate", "rate", "value"},
                 {"sends", "rate"},
                 {"receives", "rate"},
                 {"within the node", "rate"},
                 {"is", "text", "verdict"}});
  figure.keep("The slowest", most_hosts, hosts.slowest_first.size(), "host");
  figure.shares_axis = figure.title;
  if (context.hosts.size() == 1) figure.kind = "table";
  const std::vector<Rank> ranks = ranks_by_host(context);
  for (const Id host : first_of(hosts.slowest_first, most_hosts)) {
    const HostRates& rates = context.rates[host];
    figure.add({context.hosts[host], ranks[host], rates.link(), rates.sent, rates.received, rates.on_node,
                std::ranges::count(hosts.slow, host, &SlowHost::host) > 0 ? "slower" : ""});
  }
  return figure;
}

Document link_check_document(const LinkCheck& check, const HostFigures& hosts) {
  Document document{Topic::variants, check.label, "a check of links on " + count_of(check.ranks, "rank")};
  document.show(Section::summary, context_facts(check));
  document.show(Section::fabric, rates_figure(check, hosts));
  add_usual_rates(document, hosts.usual);
  for (const std::string& finding : link_check_findings(check, hosts)) document.lead("{}", finding);
  document.headlines = {
      {"Slow hosts", format_count(hosts.slow.size()), "of " + format_count(check.hosts.size())},
      {"Usual link", formatted(hosts.usual.sent, "rate"), "sending"}};
  document.advice = hosts.slow.empty()
                        ? "Keep this check, to set later ones beside it."
                        : "Leave the slow hosts out of your jobs, and tell the administrators.";
  return document;
}

void add_hottest_links(Document& document, const PlacedLinks& placed) {
  if (placed.links.empty()) document.say("No link carries any bytes under {}.", placed.placement);
  Figure figure(
      "table", "Hottest links under " + placed.placement, "",
      {{"from", "text"}, {"to", "text"}, {"cables", "count"}, {"bytes", "bytes"}, {"load", "bytes"}});
  for (const LinkLoad& link : first_of(placed.links, 5)) {
    const bool forward = link.forward >= link.backward;
    figure.add({forward ? link.from : link.to, forward ? link.to : link.from, link.cables,
                std::max(link.forward, link.backward), link.load});
  }
  document.show(Section::fabric, figure);
}

void add_links(Document& document, const Design& design, const Platform& platform) {
  if (design.links.empty()) return;
  add_hottest_links(document, design.links[0]);
  if (const Loads& loads = design.placements[0].loads; loads.most_hops > 0)
    document.say("An off-node byte takes {:.2f} hops, and at most {}.", loads.mean_hops, loads.most_hops);
  const auto winner =
      std::ranges::find(design.links, platform.fastest_other_placement, &PlacedLinks::placement);
  if (winner != design.links.end() && winner != design.links.begin()) add_hottest_links(document, *winner);
}

}  // namespace a2av::report
