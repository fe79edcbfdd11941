#include "analysis/statistics/cases.hpp"

#include "analysis/profile/cost.hpp"
#include "analysis/statistics/estimates.hpp"
#include "trace/model/kinds.hpp"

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

/// An application's run is a fact, not a sample: where its calls are too few for an interval, their range
/// stands.
void bound_by_range(Estimate& estimate, const std::vector<CallTimes>& samples, double CallTimes::*field) {
  if (samples.size() >= 6) return;
  estimate.low = estimate.high = estimate.value;
  for (const CallTimes& sample : samples) {
    estimate.low = std::fmin(estimate.low, sample.*field);
    estimate.high = std::fmax(estimate.high, sample.*field);
  }
}

}  // namespace

Result application_result(const Trace& trace, const std::string& trace_name) {
  Result result = result_for(trace, trace_name);
  result.label = trace_name;
  result.application = true;
  result.complete = trace.complete;
  if (trace.provenance.contains("mpi")) result.mpi = trace.provenance.at("mpi");
  result.hosts = trace.hosts;
  result.processes = trace.processes;
  result.conditions = {{"alltoallv", "launched", "recorded", "recorded"}};
  const Cost cost = cost_of(trace);
  result.spent = {{{cost.spent, cost.spent, cost.spent}, cost.transfer()}};
  const TraceTimes times(trace);
  for (const CallKind& kind : kinds_of(trace)) {
    Case entry{kind.pattern, kind_name(kind), kind.calls.size()};
    const std::vector<CallTimes> samples = times.samples(kind.calls);
    summarise(entry, {samples}, 0);
    bound_by_range(entry.time, samples, &CallTimes::time);
    bound_by_range(entry.transfer, samples, &CallTimes::transfer);
    result.cases.push_back(std::move(entry));
  }
  return result;
}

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
