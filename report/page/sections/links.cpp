#include "analysis/hosts/rates.hpp"
#include "core/base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/rates_text.hpp"

namespace a2av::page {

Figure rates_figure(const Result& result) {
  constexpr std::size_t most_hosts = 16;
  const std::vector<Id> hosts = slowest_links_first(result);
  Figure figure{"rows",
                "What each link delivers",
                "Large messages, in the slower direction.",
                {{"host", "text", "label"},
                 {"rate", "rate", "value"},
                 {"verdict", "text", "verdict"},
                 {"sends", "rate"},
                 {"receives", "rate"},
                 {"within the node", "rate"}}};
  figure.keep("The slowest", most_hosts, hosts.size(), "host");
  figure.shares_axis = figure.title;
  const std::vector<SlowHost> slow = slow_hosts(result);
  for (const Id host : std::span(hosts).first(std::min(hosts.size(), most_hosts))) {
    const HostRates& rates = result.rates()[host];
    figure.add({result.hosts[host], std::fmin(rates.sent, rates.received),
                std::ranges::count(slow, host, &SlowHost::host) > 0 ? "slower" : "", rates.sent,
                rates.received, rates.on_node});
  }
  return figure;
}

void add_link_check(Page& page, const Result& check) {
  page.summary.push_back(
      {check.label,
       fmt::format("Check of links · {} · {}", check.library(), check.date),
       {{"Slow hosts", format_count(slow_hosts(check).size()), "of " + format_count(check.hosts.size())},
        {"Usual link", rate_text(usual_rates(check.rates()).sent), "sending"}},
       link_check_findings(check)});
  page.answers.push_back({Topic::variants, check.label, link_check_findings(check),
                          slow_hosts(check).empty()
                              ? "Keep this check, to set later ones beside it."
                              : "Leave the slow hosts out of your jobs, and tell the administrators."});
  if (check.hosts.size() > 1) page.fabric.push_back({.title = check.label, .figures = {rates_figure(check)}});
}

}  // namespace a2av::page
