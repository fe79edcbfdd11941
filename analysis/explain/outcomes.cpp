#include "analysis/explain/outcomes.hpp"

#include <algorithm>

#include "analysis/compare/comparison.hpp"

namespace a2av {
namespace {

constexpr double least_saving = 0.05;
/// Below this share of the usual rate, a host is slow.
constexpr double slow_share = 0.7;

Outcome outcome_of(const Experiment& experiment, std::span<const Estimate> totals) {
  const Estimate& baseline = totals[experiment.against];
  const Estimate& total = totals[experiment.condition];
  Estimate ratio = estimate_ratio({&baseline, 1}, {&total, 1});
  // A saving is a share of the first total.
  for (double* end : {&ratio.value, &ratio.low, &ratio.high}) {
    if (experiment.against != 0) *end = 1 - (1 - *end) * baseline.value / totals[0].value;
  }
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

}  // namespace

Outcomes outcomes_of(const Result& result) {
  const std::vector<Estimate> totals = condition_totals(result);
  Outcomes outcomes{totals[0], {}, {}};
  for (const Experiment& experiment : result.explanation->experiments) {
    (experiment.cause.empty() ? outcomes.parts : outcomes.changes).push_back(outcome_of(experiment, totals));
  }
  std::ranges::stable_sort(outcomes.changes, std::greater(), [](const Outcome& outcome) {
    return std::pair(outcome.verdict == "saves", std::isnan(outcome.saved) ? -INFINITY : outcome.saved);
  });
  return outcomes;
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

}  // namespace a2av
