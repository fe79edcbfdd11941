#include "analysis/explanation.hpp"

#include <algorithm>

#include "analysis/comparison.hpp"
#include "base/units.hpp"

namespace a2av {
namespace {

constexpr double least_saving = 0.05;
/// Below this share of the usual rate, a host is slow.
constexpr double slow_share = 0.7;

Outcome outcome_of(const Experiment& experiment, const Estimate& baseline, const Estimate& total) {
  const Estimate ratio = estimate_ratio({&baseline, 1}, {&total, 1});
  const Verdict verdict = verdict_of(ratio, least_saving);
  const char* word = verdict == Verdict::same     ? "no change"
                     : verdict == Verdict::slower ? "costs"
                                                  : "unclear";
  return {experiment,
          total,
          baseline.value - total.value,
          {1 - ratio.value, 1 - ratio.high, 1 - ratio.low},
          verdict == Verdict::faster && experiment.plausible ? "saves" : word};
}

HostRates usual_rates(std::span<const HostRates> rates) {
  HostRates usual;
  for (const auto field : {&HostRates::on_node, &HostRates::sent, &HostRates::received}) {
    std::vector<double> values;
    for (const HostRates& host : rates) values.push_back(host.*field);
    usual.*field = median(values);
  }
  return usual;
}

std::string rate_text(double rate) { return format_bytes(rate) + "/s"; }

}  // namespace

Outcomes outcomes_of(const Result& result) {
  const std::vector<Estimate> totals = variant_totals(result);
  Outcomes outcomes{totals[0], {}, {}};
  for (const Experiment& experiment : result.explanation->experiments) {
    (experiment.cause.empty() ? outcomes.parts : outcomes.changes)
        .push_back(outcome_of(experiment, outcomes.baseline, totals[experiment.variant]));
  }
  std::ranges::stable_sort(outcomes.changes, std::greater(), [](const Outcome& outcome) {
    return std::pair(outcome.verdict == "saves", std::isnan(outcome.saved) ? -INFINITY : outcome.saved);
  });
  return outcomes;
}

std::vector<HostRates> shortfalls(std::span<const HostRates> rates, std::span<const Rank> ranks) {
  std::vector<HostRates> shares(rates.size());
  for (const auto field : {&HostRates::on_node, &HostRates::sent, &HostRates::received}) {
    std::map<Rank, std::vector<Id>> alike;
    for (Id host = 0; host < rates.size(); ++host)
      alike[field == &HostRates::on_node ? ranks[host] : std::min(ranks[host], max_link_streams)].push_back(
          host);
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

std::vector<std::string> rate_findings(const Result& result) {
  const Explanation& explanation = *result.explanation;
  const HostRates usual = usual_rates(explanation.rates);
  std::vector<std::string> findings;
  if (!std::isnan(usual.on_node))
    findings.push_back(fmt::format("A node moves {} among its own ranks.", rate_text(usual.on_node)));
  if (!std::isnan(usual.sent))
    findings.push_back(fmt::format("A node's link sends {} and receives {}.", rate_text(usual.sent),
                                   rate_text(usual.received)));
  if (const double total = outcomes_of(result).baseline.value; explanation.limit > 0 && total > 0) {
    findings.push_back(
        fmt::format("At those rates the busiest nodes need {}, so the trace runs at {} of the limit.",
                    format_time(explanation.limit), format_percent(explanation.limit / total)));
  }
  const std::vector<HostRates> shares = shortfalls(explanation.rates, ranks_by_host(result));
  for (Id host = 0; host < shares.size(); ++host) {
    const HostRates& rates = explanation.rates[host];
    if (const double share = std::min(shares[host].sent, shares[host].received); share < 1) {
      findings.push_back(fmt::format("{} is slow: its link sends {} and receives {}, {} of the usual rate.",
                                     result.hosts[host], rate_text(rates.sent), rate_text(rates.received),
                                     format_percent(share)));
    }
    // Where ranks share cores, this rate is the scheduler's.
    if (shares[host].on_node < 1 && !result.oversubscribed) {
      findings.push_back(fmt::format("{} is slow: it moves {} among its own ranks, {} of the usual rate.",
                                     result.hosts[host], rate_text(rates.on_node),
                                     format_percent(shares[host].on_node)));
    }
  }
  return findings;
}

}  // namespace a2av
