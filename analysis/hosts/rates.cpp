#include "analysis/hosts/rates.hpp"

#include <algorithm>

namespace a2av {

HostRates usual_rates(std::span<const HostRates> rates) {
  HostRates usual;
  for (const auto field :
       {&HostRates::on_node, &HostRates::sent, &HostRates::received, &HostRates::to_self}) {
    std::vector<double> values;
    for (const HostRates& host : rates) values.push_back(host.*field);
    usual.*field = median(values);
  }
  return usual;
}

std::vector<HostRates> shortfalls(std::span<const HostRates> rates, std::span<const Rank> ranks,
                                  Rank link_streams) {
  std::vector<HostRates> shares(rates.size());
  for (const auto field : {&HostRates::on_node, &HostRates::sent, &HostRates::received}) {
    std::map<Rank, std::vector<Id>> alike;
    for (Id host = 0; host < rates.size(); ++host)
      alike[field == &HostRates::on_node ? ranks[host] : std::min(ranks[host], link_streams)].push_back(host);
    for (const auto& [streams, hosts] : alike) {
      std::vector<double> values;
      for (const Id host : hosts) values.push_back(rates[host].*field);
      // Of two hosts, nobody can tell which is the odd one.
      const double usual = hosts.size() > 2 ? median(values) : unknown;
      for (const Id host : hosts)
        shares[host].*field = rates[host].*field < slow_share * usual ? rates[host].*field / usual : 1;
    }
  }
  return shares;
}

static HostFigures figures_with(const Context& context, Rank link_streams) {
  const std::vector<HostRates>& rates = context.rates;
  HostFigures figures{usual_rates(rates), {}, whole_group(static_cast<Rank>(rates.size()))};
  for (Id host = 0; const HostRates& share : shortfalls(rates, ranks_by_host(context), link_streams)) {
    // Where ranks share cores, the rate within a node is the scheduler's.
    const SlowHost each{host++, std::min(share.sent, share.received),
                        context.oversubscribed ? 1 : share.on_node};
    if (each.link < 1 || each.on_node < 1) figures.slow.push_back(each);
  }
  std::ranges::stable_sort(figures.slowest_first, {},
                           [&](Id host) { return std::fmax(rates[host].link(), 0); });
  return figures;
}

HostFigures host_figures(const Result& result) { return figures_with(result, max_link_streams); }
HostFigures host_figures(const LinkCheck& check) {
  return figures_with(check, std::ranges::min(ranks_by_host(check)));
}

}  // namespace a2av
