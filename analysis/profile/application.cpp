#include "analysis/profile/application.hpp"

#include <cmath>

#include "analysis/profile/cost.hpp"
#include "analysis/statistics/cases.hpp"
#include "core/trace/kinds.hpp"
#include "core/trace/provenance.hpp"

namespace a2av {
namespace {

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
  ByCapture& capture = result.timed.emplace<ByCapture>();
  result.complete = trace.complete;
  if (trace.provenance.contains("mpi")) result.mpi = trace.provenance.at("mpi");
  result.oversubscribed = shared_cores(trace);
  result.hosts = trace.hosts;
  result.processes = trace.processes;
  result.conditions = {{"alltoallv", "launched", "recorded", "recorded"}};
  for (const auto& probe : trace.timings.states) {
    if (const std::int32_t caches = probe.value.coldness.caches; caches != Coldness::undetermined)
      capture.coldness.push_back(static_cast<double>(caches) / Coldness::swept);
  }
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

}  // namespace a2av
