#include "analysis/statistics/cases.hpp"

#include "analysis/statistics/estimates.hpp"

namespace a2av {
namespace {

Estimate estimate_field(const Rounds& rounds, double CallTimes::*field) {
  std::vector<std::vector<double>> values;
  for (const auto& round : rounds) {
    auto& own = values.emplace_back();
    for (const CallTimes& sample : round) own.push_back(sample.*field);
  }
  return estimate_median(values);
}

}  // namespace

void summarise(Case& entry, Rounds rounds, double clock_error) {
  std::vector<CallTimes> all;
  for (const auto& round : rounds) all.insert(all.end(), round.begin(), round.end());
  withhold_uncertain(all, clock_error);
  const CallTimes medians = median_times(all);
  entry.samples = all.size();
  entry.time = estimate_field(rounds, &CallTimes::time);
  entry.transfer = std::isnan(medians.transfer) ? Estimate{} : estimate_field(rounds, &CallTimes::transfer);
  entry.wait = medians.wait;
  entry.mean = all.empty() ? unknown : 0;
  for (const CallTimes& sample : all) entry.mean += sample.mean / static_cast<double>(all.size());
}

}  // namespace a2av
