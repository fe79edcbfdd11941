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

std::vector<SlowHost> slow_hosts(const Result& result) {
  if (result.rates().empty()) return {};
  const std::vector<Rank> ranks = ranks_by_host(result);
  const std::vector<HostRates> shares =
      shortfalls(result.rates(), ranks, result.of_links() ? std::ranges::min(ranks) : max_link_streams);
  std::vector<SlowHost> slow;
  for (Id host = 0; host < shares.size(); ++host) {
    // Where ranks share cores, the rate within a node is the scheduler's.
    const SlowHost each{host, std::min(shares[host].sent, shares[host].received),
                        result.oversubscribed ? 1 : shares[host].on_node};
    if (each.link < 1 || each.on_node < 1) slow.push_back(each);
  }
  return slow;
}

}  // namespace a2av
