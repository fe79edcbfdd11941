#include "model/fit/inputs.hpp"

#include <algorithm>

#include "analysis/experiments/flags.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/provenance.hpp"
#include "core/trace/traffic.hpp"

namespace a2av::model {
namespace {

/// Between its start and its Wait, a nonblocking call's time is the application's own.
bool tells_of_the_platform(const Trace& trace, Id call) {
  return trace.timings.calls[call].durations && trace.calls[call].form.mode == Mode::blocking;
}

ObservedCall observed_in(const Trace& trace, const TraceTimes& times, const CallKind& kind) {
  std::vector<Id> calls;
  std::vector<double> shortest;
  for (const Id call : kind.calls) {
    if (!tells_of_the_platform(trace, call)) continue;
    calls.push_back(call);
    const Span span = std::ranges::min(trace.spans_of(call), {},
                                       [](const Span& each) { return each.exit_ns - each.enter_ns; });
    shortest.push_back(static_cast<double>(span.exit_ns - span.enter_ns) / 1e9);
  }
  return {median_times(times.samples(calls)), median(std::move(shortest))};
}

ObservedCall observed_in(const Platform& launches, Id id) {
  std::vector<CallTimes> each;
  for (const Result& launch : launches.launches) {
    const Case& entry = launch.cases[id];
    if (entry.samples > 0) each.push_back({entry.time.value, unknown, entry.wait, entry.transfer.value});
  }
  return {median_times(each)};
}

std::vector<HostId> hosts_under(const Result& result, Id condition) {
  std::vector<HostId> hosts;
  for (const Portion& rank : read_rank_portions(result.folder, result, condition)) {
    const auto host = std::ranges::find(result.hosts, rank.host);
    if (host == result.hosts.end()) fail("{}/ranks.csv lacks a rank's host; copy it again", result.folder);
    hosts.push_back(HostId{static_cast<Id>(host - result.hosts.begin())});
  }
  return hosts;
}

}  // namespace

std::string obstacle_to_fit(const Trace& trace) {
  if (!trace.timed()) return "has no timings";
  if (shared_cores(trace)) return "was captured on ranks that shared cores";
  if (!has_nodes(trace)) return "does not say which ranks shared a host";
  for (Id call = 0; call < trace.calls.size(); ++call) {
    if (tells_of_the_platform(trace, call)) return {};
  }
  return "has no timed blocking calls";
}

std::unique_ptr<FitInput> input_from(const Trace& trace, const std::string& name) {
  if (const std::string obstacle = obstacle_to_fit(trace); !obstacle.empty())
    fail("{} {}; replay it, and calibrate on the result", name, obstacle);
  auto input = std::make_unique<FitInput>(FitInput{name});
  if (trace.provenance.contains("mpi")) input->mpi = trace.provenance.at("mpi");
  input->library = library_named({input->mpi});
  input->kinds = kinds_of(trace);
  input->wiring = one_switch(static_cast<Id>(trace.hosts.size()));
  ObservedRun& run = input->runs.emplace_back(
      ObservedRun{{trace, input->kinds, recorded_setting(trace, input->wiring)}, {}});
  const TraceTimes times(trace);
  for (const CallKind& kind : input->kinds) run.kinds.push_back(observed_in(trace, times, kind));
  return input;
}

FitSources sources_from(const Trace& trace) {
  FitSources sources;
  sources.inputs.push_back(input_from(trace, ""));
  return sources;
}

std::unique_ptr<FitInput> input_from(const Platform& launches, const Trace& trace) {
  const Result& result = launches.first();
  if (result.model()) fail("{} is simulated; calibrate on measured times", launches.name);
  auto input = std::make_unique<FitInput>(
      FitInput{launches.name, result.mpi,
               library_named({result.mpi, result.tuning, result.collectives, result.transport}), true});

  const TraceSource& source = result.source;
  std::vector<HostId> launched;
  for (const Process& process : result.processes) launched.push_back(process.host);
  const WorkloadOptions options{.path = launches.name,
                                .rescale = true,
                                .scale_bytes = source.scale_bytes,
                                .keep_shares = source.keep_shares,
                                .memory = result.memory};
  input->replayed = workload_of(trace, options, launched, true).trace;
  input->kinds = kinds_of(input->replayed);
  const auto conditions = static_cast<Id>(result.conditions.size());
  if (trace_identity(input->replayed) != result.trace_identity ||
      input->kinds.size() * conditions != result.cases.size())
    fail("{} has other calls than its trace gives now; replay the trace again", launches.name);
  input->wiring = one_switch(static_cast<Id>(result.hosts.size()));

  for (Id id = 0; id < conditions; ++id) {
    const ConditionNames& names = result.conditions[id];
    if (names.traffic != "whole" || names.buffers != result.conditions[0].buffers) continue;
    const Setting setting{hosts_under(result, id),
                          &input->wiring,
                          parse_exchange(names.exchange),
                          parse_arrival(names.arrival).arrival,
                          names.buffers == "recorded" && source.pages.empty(),
                          result.mode == "trace"};
    ObservedRun& run = input->runs.emplace_back(ObservedRun{{input->replayed, input->kinds, setting}, {}});
    for (Id kind = 0; kind < input->kinds.size(); ++kind) {
      const bool has_work_inside = input->kinds[kind].form.mode != Mode::blocking && setting.side_by_side;
      run.kinds.push_back(has_work_inside ? ObservedCall() : observed_in(launches, kind * conditions + id));
    }
  }
  if (input->runs.empty()) fail("{} has no times of the trace's own traffic", launches.name);
  return input;
}

}  // namespace a2av::model
