#include "trace/model/call_times.hpp"

#include <algorithm>
#include <numeric>

namespace a2av {
namespace {

double seconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

double median_of(std::span<const CallTimes> samples, double CallTimes::*field) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const CallTimes& sample : samples) values.push_back(sample.*field);
  return median(std::move(values));
}

std::int64_t last_entry(std::span<const Span> spans) {
  return std::ranges::max(spans, {}, &Span::enter_ns).enter_ns;
}

}  // namespace

double clock_error(std::span<const Process> processes, const Group& group) {
  if (processes.empty()) return 0;
  const auto error_of = [&](Rank rank) {
    return processes[rank].clock_error_ns == unknown_clock_error ? INFINITY
                                                                 : seconds(processes[rank].clock_error_ns);
  };
  const Rank worst = std::ranges::max(group, {}, error_of);
  double error = 0;
  for (const Rank rank : group) {
    if (processes[rank].clock != processes[worst].clock)
      error = std::max(error, error_of(worst) + error_of(rank));
  }
  return error;
}

void withhold_uncertain(std::vector<CallTimes>& samples, double clock_error) {
  if (clock_error == 0) return;
  for (const auto field : {&CallTimes::wait, &CallTimes::transfer}) {
    if (median_of(samples, field) > clock_error) continue;
    for (CallTimes& sample : samples) sample.*field = unknown;
  }
}

CallTimes median_times(std::span<const CallTimes> samples) {
  return {median_of(samples, &CallTimes::time), median_of(samples, &CallTimes::mean),
          median_of(samples, &CallTimes::wait), median_of(samples, &CallTimes::transfer)};
}

TraceTimes::TraceTimes(const Trace& trace) : trace_(trace) {
  for (const Group& group : trace.groups) clock_errors_.push_back(clock_error(trace.processes, group));
}

std::vector<double> TraceTimes::waits(Id call) const {
  const auto spans = trace_.spans_of(call);
  std::vector<double> waits;
  if (spans.empty() || !trace_.timings.calls[call].arrivals) return waits;
  const std::int64_t last = last_entry(spans);
  // Without one time line, an exit says nothing about the run that the arrivals come from.
  for (const Span& span : spans)
    waits.push_back(seconds(trace_.timings.timestamps ? wait_ns(span, last) : last - span.enter_ns));
  return waits;
}

CallTimes TraceTimes::times_of(Id call) const {
  const auto spans = trace_.spans_of(call);
  const auto ranks = static_cast<double>(spans.size());
  CallTimes times;
  if (trace_.timings.calls[call].durations) {
    times.time = times.mean = 0;
    for (const Span& span : spans) {
      times.time = std::max(times.time, seconds(span.exit_ns - span.enter_ns));
      times.mean += seconds(span.exit_ns - span.enter_ns) / ranks;
    }
  }
  if (const auto each = waits(call); !each.empty())
    times.wait = std::accumulate(each.begin(), each.end(), 0.0) / ranks;
  if (trace_.timings.timestamps && trace_.calls[call].form.mode == Mode::blocking) {
    times.transfer = seconds(std::ranges::max(spans, {}, &Span::exit_ns).exit_ns - last_entry(spans));
  }
  return times;
}

std::vector<CallTimes> TraceTimes::samples(std::span<const Id> calls) const {
  std::vector<CallTimes> samples;
  for (const Id call : calls) {
    if (!trace_.spans_of(call).empty()) samples.push_back(times_of(call));
  }
  if (!samples.empty())
    withhold_uncertain(samples, clock_errors_[trace_.patterns[trace_.calls[calls[0]].pattern].group]);
  return samples;
}

double largest_rank_total(std::span<const Group> groups, std::span<const double> group_seconds) {
  std::vector<double> totals(1);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (std::isnan(group_seconds[group])) return unknown;
    if (group_seconds[group] == 0) continue;
    for (const Rank rank : groups[group]) {
      if (rank >= totals.size()) totals.resize(rank + 1);
      totals[rank] += group_seconds[group];
    }
  }
  return std::ranges::max(totals);
}

}  // namespace a2av
