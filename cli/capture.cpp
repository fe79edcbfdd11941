#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/units.hpp"
#include "cli/child.hpp"
#include "cli/commands.hpp"
#include "trace/join/join.hpp"

namespace a2av::cli {
namespace {

constexpr std::string_view no_logs =
    "nothing was captured: no rank wrote a log. The likely causes:\n"
    "  - the command started no MPI program, or it failed before MPI_Init\n"
    "  - the program is linked statically, or to an MPI library that this a2av was not built for\n"
    "  - a script or a container between the launcher and the program drops LD_PRELOAD\n"
    "  - the ranks cannot write to the log folder, or their hosts do not share it (--log-dir)";

Usage capture_usage() {
  return {
      "a2av capture -o TRACE [options] -- COMMAND...",
      "Runs an MPI application, unmodified, and records its MPI_Alltoallv calls.\nThe exit status is the "
      "application's.",
      "a2av capture -o wrf.a2av -- mpirun -np 160 ./wrf.exe",
      {trace_output_flag(),
       force_flag(),
       {"log-dir", "FOLDER",
        "where the ranks log, on a shared file system; it is kept (default: TRACE.logs, removed after a "
        "complete capture)"},
       {"keep-logs", "", "keep the default log folder too"},
       {"collectives", "", "record MPI_Alltoall and MPI_Alltoallw in full as well"},
       {"calls", "FIRST..LAST",
        "record only these of each rank's calls, counted from 0; either end may be left out"},
       {"start-paused", "", "record nothing until MPI_Pcontrol(1)"},
       {"max-log-size", "SIZE", "the most that one rank logs"},
       {"no-clock-sync", "", "do not compare the hosts' clocks; needed if only some ranks get the preload"}}};
}

std::string library_folder() {
  std::string folder = installed_path("lib");
  if (!path_exists(folder + "/liba2av_capture.so"))
    fail("liba2av_capture.so is not in {}; keep bin/ and lib/ together", folder);
  if (folder.find_first_of(":,") != std::string::npos)
    fail("the loader and mpirun cannot take a path with ':' or ',': move {}", folder);
  return folder;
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

/// Every variable is set, because Open MPI warns of one that it is to forward and cannot find.
Environment settings_of(const Arguments& arguments) {
  bool sync_clocks = !arguments.has("no-clock-sync");
  if (sync_clocks && may_preload_unevenly(arguments.operands())) {
    note("the command may preload only some ranks, so the hosts' clocks are not compared");
    sync_clocks = false;
  }
  Environment settings{{"A2AV_SYNC_CLOCKS", sync_clocks ? "1" : "0"},
                       {"A2AV_COLLECTIVES", "0"},
                       {"A2AV_START_PAUSED", "0"},
                       {"A2AV_FIRST_CALL", "0"},
                       {"A2AV_LAST_CALL", std::to_string(UINT64_MAX)},
                       {"A2AV_MAX_LOG_BYTES", std::to_string(UINT64_MAX)}};
  for (const auto& [name, value] : own_environment()) {
    if (settings.contains(name) && name != "A2AV_SYNC_CLOCKS" && !value.empty()) settings[name] = value;
  }
  if (arguments.has("collectives")) settings["A2AV_COLLECTIVES"] = "1";
  if (arguments.has("start-paused")) settings["A2AV_START_PAUSED"] = "1";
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
    check_output(path + "/trial", true);
    return LogFolder{absolute_path(path), keep, find_rank_logs(absolute_path(path))};
  };
  try {
    if (const auto chosen = arguments.text("log-dir")) return open(*chosen, true);
  } catch (const Error& error) {
    warn(fmt::format("{}; logging in {}.logs instead", error.what(), output));
  }
  return open(output + ".logs", arguments.has("keep-logs"));
}

/// Of several launches, the one with the most calls is written. Returns whether the logs have served their
/// purpose.
bool join_into(const std::string& output, const LogFolder& folder, const std::vector<std::string>& logs) {
  const std::vector<Job> jobs = sort_into_jobs(logs);
  if (jobs.empty()) fail("{}", no_logs);
  Trace best;
  std::size_t with_calls = 0;
  for (const Job& job : jobs) {
    Trace trace = join_logs(job, false);
    with_calls += trace.calls.empty() ? 0U : 1U;
    if (trace.calls.size() >= best.calls.size()) best = std::move(trace);
  }
  if (best.calls.empty()) {
    tell("error", explain_no_calls(best));
    return best.complete;
  }
  for (const std::string& note : best.notes) warn(note);
  if (with_calls > 1) {
    warn(fmt::format(
        "the command made {} with calls, and the one with most is written; `a2av import {}` lists them all",
        count_of(with_calls, "launch"), folder.path));
  }
  save_trace(best, output);
  return best.complete && with_calls == 1;
}

int run_capture(const Arguments& arguments) {
  if (arguments.operands().empty()) fail_usage("give the command to run after --; see --help");
  Environment settings = settings_of(arguments);
  const std::string output = checked_output(arguments);
  const std::string libraries = library_folder();
  const LogFolder folder = open_log_folder(arguments, output);
  settings["A2AV_OUTPUT"] = folder.path;

  int status = 127;
  std::vector<std::string> logs;
  bool served = false;
  try {
    status = run_child(with_capture({arguments.operands(), own_environment()}, libraries, settings));
    std::ranges::set_difference(find_rank_logs(folder.path), folder.earlier_logs, std::back_inserter(logs));
    served = join_into(output, folder, logs);
  } catch (const std::exception&) {
    tell("error", current_failure().message);
  }
  if (!served && !logs.empty())
    note(fmt::format("the rank logs stay in {}; `a2av import` joins them", folder.path));
  if (folder.keep) return status;
  for (const std::string& log : served ? logs : std::vector<std::string>()) unlink(log.c_str());
  rmdir(folder.path.c_str());  // only if it is empty
  return status;
}

}  // namespace

const Command capture_command{"capture", "run an application and record its calls", capture_usage,
                              run_capture};

}  // namespace a2av::cli
