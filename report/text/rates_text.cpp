#include "report/text/rates_text.hpp"

#include <algorithm>

#include "analysis/hosts/rates.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"

namespace a2av {

std::string rate_text(double bytes_per_s) {
  return std::isnan(bytes_per_s) ? "-" : format_bytes(bytes_per_s) + "/s";
}

std::vector<std::string> usual_rate_findings(const Result& result) {
  const HostRates usual = usual_rates(result.rates());
  std::vector<std::string> findings;
  if (!std::isnan(usual.on_node))
    findings.push_back(fmt::format("A node moves {} among its own ranks.", rate_text(usual.on_node)));
  if (!std::isnan(usual.to_self))
    findings.push_back(fmt::format("A node's ranks copy {} to themselves.", rate_text(usual.to_self)));
  if (!std::isnan(usual.sent))
    findings.push_back(fmt::format("A node's link sends {} and receives {}.", rate_text(usual.sent),
                                   rate_text(usual.received)));
  return findings;
}

std::vector<std::string> slow_host_findings(const Result& result) {
  std::vector<std::string> findings;
  for (const auto& [host, link, on_node] : slow_hosts(result)) {
    const HostRates& rates = result.rates()[host];
    if (link < 1) {
      findings.push_back(fmt::format("{} is slow: its link sends {} and receives {}, {} of the usual rate.",
                                     result.hosts[host], rate_text(rates.sent), rate_text(rates.received),
                                     format_percent(link)));
    }
    if (on_node < 1) {
      findings.push_back(fmt::format("{} is slow: it moves {} among its own ranks, {} of the usual rate.",
                                     result.hosts[host], rate_text(rates.on_node), format_percent(on_node)));
    }
  }
  return findings;
}

std::vector<std::string> link_check_findings(const Result& result) {
  if (result.hosts.size() == 1) return {"There is one host, so no link was measured."};
  if (result.hosts.size() == 2)
    return {"Two hosts have one rate between them. It takes three to tell which end is slow."};
  std::vector<std::string> findings = slow_host_findings(result);
  if (findings.empty())
    return {fmt::format("Every host's link reaches {:.0f}% of the usual rate or more.", 100 * slow_share)};
  std::vector<std::string> names;
  for (const SlowHost& slow : slow_hosts(result)) names.push_back(result.hosts[slow.host]);
  findings.push_back(fmt::format("Tell the administrators. Until then: sbatch {}",
                                 shell_line(std::vector{"--exclude=" + join(names, ",")})));
  return findings;
}

std::vector<Id> slowest_links_first(const Result& result) {
  const std::vector<HostRates>& rates = result.rates();
  std::vector<Id> hosts = whole_group(static_cast<Rank>(rates.size()));
  std::ranges::stable_sort(
      hosts, {}, [&](Id host) { return std::fmax(std::fmin(rates[host].sent, rates[host].received), 0); });
  return hosts;
}

std::string link_check_text(const Result& result) {
  constexpr std::size_t most_hosts = 12;
  const std::vector<Id> hosts = slowest_links_first(result);
  const std::vector<Rank> ranks = ranks_by_host(result);
  TextTable table({"<host", "ranks", "sends", "receives", "within the node"});
  for (const Id host : std::span(hosts).first(std::min(hosts.size(), most_hosts))) {
    const HostRates& rates = result.rates()[host];
    table.add({result.hosts[host], format_count(ranks[host]), rate_text(rates.sent),
               rate_text(rates.received), std::isnan(rates.on_node) ? "" : rate_text(rates.on_node)});
  }
  std::string text =
      fmt::format("Links of {}, the slowest first:\n{}", count_of(hosts.size(), "host"), table.text());
  if (hosts.size() > most_hosts)
    text += fmt::format("  and {} in hosts.csv\n", count_of(hosts.size() - most_hosts, "faster host"));
  text += "\n";
  for (const auto& findings : {usual_rate_findings(result), link_check_findings(result)}) {
    for (const std::string& finding : findings) text += printable(finding) + "\n";
  }
  return text;
}

}  // namespace a2av
