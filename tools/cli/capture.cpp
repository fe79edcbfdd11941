#include <unistd.h>

#include <algorithm>
#include <set>

#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "core/base/units.hpp"
#include "core/trace/facts.hpp"
#include "core/trace/join/join.hpp"
#include "core/trace/provenance.hpp"
#include "core/trace/rest_patterns.hpp"
#include "generators/grid.hpp"
#include "tools/cli/commands.hpp"
#include "tools/launch/forwarding.hpp"
#include "tools/launch/installation.hpp"

namespace a2av::cli {
namespace {

constexpr std::string_view no_logs =
    "nothing was captured: no rank wrote a log. The likely causes:\n"
    "  - the command started no MPI program, or it failed before MPI_Init\n"
    "  - the program is linked statically, or to an MPI library that this a2av was not built for\n"
    "  - a script or a container between the launcher and the program drops LD_PRELOAD\n"
    "  - the ranks cannot write to the log folder, or their hosts do not share it (--log-dir)\n"
    "`a2av doctor -- LAUNCHER...` tries a launcher, and says what is wrong with it";

Usage capture_usage() {
  return {
      "a2av capture -o TRACE [options] -- COMMAND...",
      "Runs an MPI application, unmodified, and records its MPI_Alltoallv calls and a summary of the rest.\n"
      "The exit status is the application's.",
      "a2av capture -o wrf.a2av -- mpirun -np 160 ./wrf.exe",
      {trace_output_flag(),
       {"force", "", "replace the trace if it exists; if nothing is captured, it is kept as TRACE.old"},
       {"log-dir", "FOLDER",
        "where the ranks log, on a shared file system; it is kept (default: TRACE.logs, removed after a "
        "complete capture)"},
       {"keep-logs", "", "keep the default log folder too"},
       {"collectives", "",
        "also record MPI_Alltoall, MPI_Alltoallw and the neighbourhood collectives in full"},
       {"grid", "XxY", "store the application's process grid, x fastest, for rescaling"},
       {"calls", "FIRST..LAST",
        "record only these of each rank's calls, counted from 0; either end may be left out"},
       {"start-paused", "", "record nothing until MPI_Pcontrol(1)"},
       {"max-log-size", "SIZE", "the most that one rank logs"},
       {"no-clock-sync", "", "do not compare the hosts' clocks; capture then sends no message at all"},
       {"no-timeline", "", "do not keep the order of the calls, which a replay of the whole job needs"},
       {"no-probes", "", "do not measure the caches and page faults around the calls"},
       {"allow-shared-cores", "",
        "trust the times even if ranks wait for cores, as where the job always runs so"},
       {"strict", "", "exit with 1 if the command succeeded but no trace was written"}}};
}

std::pair<std::string, std::string> parse_window(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos)
    fail("{} is not a range such as 100..199, ..99 or 100..", excerpt(text));
  const std::uint64_t first = dots == 0 ? 0 : parse_count(text.substr(0, dots));
  const std::uint64_t last = dots + 2 == text.size() ? UINT64_MAX : parse_count(text.substr(dots + 2));
  if (last < first) fail("{} runs backwards", excerpt(text));
  return {std::to_string(first), std::to_string(last)};
}

launch::Environment settings_of(const Arguments& arguments) {
  launch::Environment settings = launch::default_capture_settings("");
  for (const auto& [name, value] : launch::own_environment()) {
    if (name.starts_with("A2AV_") && settings.contains(name) && !value.empty()) settings[name] = value;
  }
  settings["A2AV_SYNC_CLOCKS"] = arguments.has("no-clock-sync") ? "0" : "1";
  if (arguments.has("collectives")) settings["A2AV_COLLECTIVES"] = "1";
  if (arguments.has("start-paused")) settings["A2AV_START_PAUSED"] = "1";
  if (arguments.has("no-timeline")) settings["A2AV_NO_TIMELINE"] = "1";
  if (arguments.has("no-probes")) settings["A2AV_NO_PROBES"] = "1";
  if (arguments.has("allow-shared-cores")) settings["A2AV_ALLOW_SHARED_CORES"] = "1";
  if (const auto window = arguments.get("calls", parse_window))
    std::tie(settings["A2AV_FIRST_CALL"], settings["A2AV_LAST_CALL"]) = *window;
  if (const auto size = arguments.get("max-log-size", above_zero(parse_size)))
    settings["A2AV_MAX_LOG_BYTES"] = std::to_string(*size);
  return settings;
}

struct LogFolder {
  std::string path;
  bool keep = false;
  std::vector<std::string> earlier_logs{};
};

/// A --log-dir that cannot be written does not cost the run: the logs go beside the trace.
LogFolder open_log_folder(const Arguments& arguments, const std::string& output) {
  const auto open = [](const std::string& path, bool keep) {
    make_folder(path);
    check_writable(path + "/trial");
    return LogFolder{absolute_path(path), keep, find_rank_logs(absolute_path(path))};
  };
  try {
    if (const auto chosen = arguments.text("log-dir")) return open(*chosen, true);
  } catch (const Error& error) {
    warn(fmt::format("{}; logging in {}.logs instead", error.what(), output));
  }
  return open(output + ".logs", arguments.has("keep-logs"));
}

struct Joined {
  bool written = false;
  bool logs_served = false;  ///< they hold nothing that the trace lacks
};

/// Of several launches, the one with the most calls is written, or else the longest of those that sent
/// anything.
Joined join_into(const std::string& output, const LogFolder& folder, const std::vector<std::string>& logs,
                 const Grid& grid) {
  const std::vector<LaunchLogs> launches = sort_into_launches(logs);
  if (launches.empty()) fail("{}", no_logs);
  Trace best;
  std::size_t with_content = 0;
  bool all_complete = true;
  const auto weight = [](const Trace& trace) {
    return std::tuple(trace.calls.size(), has_rest_traffic(trace), !is_empty(trace),
                      trace.processes.empty() ? 0 : trace.processes[0].run_ns);
  };
  for (const LaunchLogs& launch : launches) {
    const Activity activity(fmt::format("joining {}", count_of(launch.size(), "log")));
    Trace trace = join_logs(launch, false);
    with_content += is_empty(trace) ? 0U : 1U;
    all_complete = all_complete && trace.complete;
    if (weight(trace) >= weight(best)) best = std::move(trace);
  }
  if (is_empty(best)) {
    tell("error", explain_no_calls(best));
    return {false, all_complete};
  }
  for (const std::string& text : best.notes)
    tell(text.starts_with(no_timeline_note) ? "note" : "warning", text);
  if (shared_cores(best)) warn(shared_cores_note);
  if (best.calls.empty() && !best.tallies.empty()) note(explain_no_calls(best));
  if (with_content > 1) {
    warn(fmt::format(
        "the command made {} that used MPI, and only that of {} is written; `a2av import {}` lists them all",
        count_of(with_content, "launch"),
        count_of(best.ranks, "rank") + (best.calls.empty() ? "" : " with most calls"), folder.path));
  }
  if (grid.size() > 1 && ranks_in(grid) == best.ranks) best.grid = grid;
  if (!grid.empty() && ranks_in(grid) != best.ranks) {
    warn(fmt::format("--grid {} is not stored, since the run had {}; `a2av derive --grid` stores another",
                     grid_text(grid), count_of(best.ranks, "rank")));
  }
  save_trace(best, output);
  return {true, all_complete && with_content == 1};
}

/// An earlier trace must not pass for this run's. It is moved only now, since the command may have read it.
void move_aside(const std::string& output) {
  if (!is_regular_file(output)) return;
  const std::string old = output + ".old";
  std::string older = old;
  for (int number = 2; path_exists(older); ++number) older = fmt::format("{}.{}", old, number);
  if ((older != old && std::rename(old.c_str(), older.c_str()) != 0) ||
      std::rename(output.c_str(), old.c_str()) != 0)
    fail_errno(fmt::format("{} is from an earlier run, and cannot be moved to {}", output, old));
  note(fmt::format("the earlier trace is now {}{}", old,
                   older == old ? "" : ", and the one before it " + older));
}

int run_capture(const Arguments& arguments) {
  if (arguments.operands().empty()) fail_usage("give the command to run after --; see --help");
  launch::Environment settings = settings_of(arguments);
  const Grid grid = arguments.get("grid", parse_grid).value_or(Grid());
  const std::string output = checked_output(arguments);
  const std::string libraries = launch::library_folder();
  launch::require_recorders(arguments.operands());
  const LogFolder folder = open_log_folder(arguments, output);
  settings["A2AV_OUTPUT"] = folder.path;

  int status = 127;
  std::vector<std::string> logs;
  Joined joined;
  try {
    status = launch::run_child(
        launch::with_capture({arguments.operands(), launch::own_environment()}, libraries, settings));
    std::ranges::set_difference(find_rank_logs(folder.path), folder.earlier_logs, std::back_inserter(logs));
    joined = join_into(output, folder, logs, grid);
  } catch (const std::exception&) {
    tell("error", current_failure().message);
  }
  if (!joined.logs_served && !logs.empty())
    note(fmt::format("the rank logs stay in {}; `a2av import` joins them", folder.path));
  if (!folder.keep) {
    in_parallel(joined.logs_served ? logs.size() : 0,
                [&](std::size_t index) { unlink(logs[index].c_str()); });
    // Only those that are empty go.
    std::set<std::string> of_hosts;
    for (const std::string& log : logs) of_hosts.insert(parent_folder(log));
    for (const std::string& each : of_hosts) rmdir(each.c_str());
    rmdir(folder.path.c_str());
  }
  if (joined.written) return status;
  move_aside(output);
  return status == 0 && arguments.has("strict") ? 1 : status;
}

}  // namespace

const Command capture_command{"capture", "run an application and record its calls", capture_usage,
                              run_capture};

}  // namespace a2av::cli
