#include "core/trace/join/join.hpp"

#include <algorithm>
#include <atomic>
#include <set>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/device.hpp"
#include "core/trace/join/assemble.hpp"
#include "core/trace/join/clocks.hpp"
#include "core/trace/join/summaries.hpp"
#include "core/trace/join/symbols.hpp"
#include "core/trace/join/timelines.hpp"
#include "core/trace/traffic.hpp"
#include "core/trace/validate.hpp"

namespace a2av {
namespace {

std::string ranks_text(const Group& ranks) {
  return fmt::format("rank{} {}", ranks.size() == 1 ? "" : "s", format_ranges(ranks, 32));
}

/// Unknown for a log that ends well but does not say when.
std::int64_t run_ns(const RankLog& log) {
  if (log.ended && !log.finalising_ns) return 0;
  return std::max({log.began_ns, log.finalising_ns.value_or(log.began_ns),
                   log.header.monotonic_ns + summed_until_ns(log),
                   log.calls.empty() ? log.began_ns : log.calls.back().exit_ns}) -
         log.began_ns;
}

/// Gathers what the logs say beside their calls.
class Description {
 public:
  explicit Description(Trace& trace) : trace_(trace) { trace.processes.resize(trace.ranks); }

  void add(const RankLog& log, Id clock) {
    const HostId host{interned(hosts_, log.header.host, trace_.hosts, log.header.host)};
    trace_.processes[log.header.rank] = {host,        log.header.cpus, clock,         0,
                                         run_ns(log), log.paging,      log.queued_ns, log.interrupted_ns};
    trace_.provenance.insert(log.facts.begin(), log.facts.end());
    left_out_.insert(log.left_out.begin(), log.left_out.end());
    if (!log.lost.empty()) unfinished_[log.lost].push_back(log.header.rank);
    if (!log.ended) {
      const char* killed = "did not finish MPI_Finalize, or the log is cut off";
      unfinished_[log.stopped.empty() ? killed : "stopped logging: " + log.stopped].push_back(
          log.header.rank);
    }
  }

  void finish(const std::vector<bool>& logged) {
    for (Rank rank = 0; rank < trace_.ranks; ++rank) {
      if (!logged[rank])
        unfinished_
            ["left no log: the preload did not arrive, or the log folder is not shared; `a2av doctor` tells "
             "which"]
                .push_back(rank);
    }
    trace_.complete = unfinished_.empty();
    for (const auto& [what, ranks] : unfinished_) trace_.notes.push_back(ranks_text(ranks) + " " + what);
    if (const std::string device = device_of(trace_); !device.empty()) {
      trace_.notes.push_back(fmt::format("some buffers were on a GPU ({}). {} only host memory", device,
                                         memory_of(trace_) == MemoryKind::host
                                             ? "The replay and the model know"
                                             : "The replay follows that, but the model knows"));
    }
    trace_.notes.insert(trace_.notes.end(), left_out_.begin(), left_out_.end());
  }

 private:
  Trace& trace_;
  std::map<std::string, Id> hosts_;
  std::set<std::string> left_out_;
  std::map<std::string, Group> unfinished_;
};

void move_to_common_clock(const Clocks& clocks, Trace& trace) {
  bool uncompared = false;
  for (Process& process : trace.processes) {
    process.clock_error_ns = clocks.error_ns(process.clock);
    uncompared = uncompared || process.clock_error_ns == unknown_clock_error;
  }
  if (uncompared) {
    trace.notes.emplace_back(
        "the hosts' clocks were not compared, so wait and transfer across hosts are withheld");
  }
  auto span = trace.timings.spans.begin();
  for (Id call = 0; call < trace.calls.size(); ++call) {
    if (trace.spans_of(call).empty()) continue;
    for (const Rank rank : trace.group_of(trace.calls[call])) {
      // The duration stays as measured: over one call, the estimate of the drift is mostly noise.
      const std::int64_t enter_ns = clocks.common_ns(trace.processes[rank].clock, span->enter_ns);
      *span = {enter_ns, enter_ns + (span->exit_ns - span->enter_ns)};
      ++span;
    }
  }
}

/// Reads a few logs at a time, side by side, and visits them in order.
void for_each_log(const LaunchLogs& launch,
                  const std::function<void(const std::string& path, RankLog& log)>& visit) {
  constexpr std::size_t most_logs = 256;
  constexpr std::size_t usual_bytes = 16 << 20;
  for (std::size_t first = 0, count = 1; first < launch.size();) {
    std::vector<RankLog> logs(std::min(count, launch.size() - first));
    std::atomic<std::size_t> bytes = 1;
    in_parallel(logs.size(), [&](std::size_t index) {
      const LogHeader& header = launch[first + index];
      const std::string file = read_file(header.path);
      bytes += file.size();
      logs[index] = decode_rank_log(file, header.path);
      if (logs[index].header.rank != header.rank || logs[index].header.ranks != header.ranks)
        throw MislaidLog(header.path + " changed while it was read");
    });
    for (RankLog& log : logs) visit(launch[first++].path, log);
    count = std::clamp<std::size_t>(usual_bytes * logs.size() / bytes, 2, most_logs);
  }
}

}  // namespace

Trace join_logs(const LaunchLogs& launch, bool trust_senders, std::size_t most_spans) try {
  const LogHeader& first = launch.front();
  Trace trace;
  trace.ranks = first.ranks;
  trace.provenance = {{"source", "capture"},
                      {"command", shell_line(first.command)},
                      {"mpi", first_line(first.library)},
                      {"date", date_of(first)}};
  std::vector<bool> logged(trace.ranks);
  for (const LogHeader& header : launch) logged[header.rank] = true;

  Matching matching(logged, most_spans);
  Clocks clocks;
  Description description(trace);
  Summaries summaries(trace.ranks);
  Timelines timelines;
  for_each_log(launch, [&](const std::string& path, RankLog& log) {
    try {
      description.add(log, clocks.add(log));
      summaries.add(log);
      timelines.add(log, matching.add(log));
    } catch (const Error& error) {
      fail("{}: {}", path, error.what());
    }
  });
  description.finish(logged);
  trace.rest = summaries.finish();
  const std::vector<Id> call_ids = assemble(matching, trust_senders, trace);
  clocks.settle();
  std::vector<double> clock_rates;
  for (const Process& process : trace.processes) clock_rates.push_back(clocks.rate(process.clock));
  const auto find_call = [&](Id channel, std::uint64_t sequence) {
    const Id call = matching.find_call(channel, sequence);
    return call == no_id ? no_id : call_ids[call];
  };
  const std::vector<Wander::Line> lines = clocks.lines();
  timelines.finish(trace, find_call, clock_rates, lines);
  move_to_common_clock(clocks, trace);
  straighten_calls(trace, lines);
  if (!is_empty(trace)) validate(trace);
  resolve_sites(trace.sites, first.wall_ns);
  return trace;
} catch (const MislaidLog&) {
  if (launch.back().was_read) throw;
  std::vector<std::string> paths;
  for (const LogHeader& header : launch) paths.push_back(header.path);
  return join_logs(std::ranges::max(sort_by_headers(paths), {}, &LaunchLogs::size), trust_senders,
                   most_spans);
}

bool is_empty(const Trace& trace) {
  const auto has_time = [](const RestTimes& times) {
    return std::ranges::any_of(times.classes, [](const RestTime& time) { return time.calls > 0; });
  };
  return trace.calls.empty() &&
         !(trace.rest && has_nodes(trace) && std::ranges::any_of(trace.rest->times, has_time));
}

std::string explain_no_calls(const Trace& trace) {
  std::vector<std::string> lines;
  if (is_empty(trace)) {
    lines = trace.notes;
    lines.insert(lines.begin(),
                 "nothing was captured: MPI was started, but no call was logged by all its ranks.");
  }
  for (const Tally& tally : trace.tallies) {
    lines.push_back(fmt::format("it made {} to {}; `a2av capture --collectives` records those",
                                count_of(tally.calls, "call"), tally.function));
  }
  return join(lines, "\n  - ");
}

}  // namespace a2av
