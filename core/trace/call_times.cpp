#include "core/trace/call_times.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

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

void SpentTime::add_up(Span span, std::int64_t last_enter_ns) {
  spent_.add(span);
  wait_.add({span.enter_ns, span.enter_ns + wait_ns(span, last_enter_ns)});
}

void SpentTime::add(const InsideMpi& call, std::int64_t last_enter_ns, bool in_turn) {
  for (const Span span : call.spans) {
    if (span.exit_ns == span.enter_ns) continue;
    if (in_turn) {
      add_up(span, last_enter_ns);
    } else {
      out_of_turn_.emplace_back(span, last_enter_ns);
    }
  }
}

std::pair<double, double> SpentTime::spent_and_wait() {
  std::ranges::sort(out_of_turn_, {}, [](const auto& each) { return each.first.enter_ns; });
  for (const auto& [span, last_enter_ns] : std::exchange(out_of_turn_, {})) add_up(span, last_enter_ns);
  return {spent_.seconds(), wait_.seconds()};
}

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
  for (std::size_t i = 0; i < spans.size(); ++i)
    waits.push_back(seconds(trace_.timings.timestamps ? inside_mpi(trace_, call, i).waited_ns(last)
                                                      : last - spans[i].enter_ns));
  return waits;
}

CallTimes TraceTimes::times_of(Id call) const {
  const auto spans = trace_.spans_of(call);
  const auto ranks = static_cast<double>(spans.size());
  CallTimes times;
  if (trace_.timings.calls[call].durations) {
    times.time = times.mean = 0;
    for (std::size_t i = 0; i < spans.size(); ++i) {
      const double inside = seconds(inside_mpi(trace_, call, i).ns());
      times.time = std::max(times.time, inside);
      times.mean += inside / ranks;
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
    if (const Id timed = stand_ins_[call]; !trace_.spans_of(timed).empty())
      samples.push_back(times_of(timed));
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
