#include <algorithm>
#include <set>

#include "analysis/profile/application.hpp"
#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "replay/options.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/platform_text.hpp"
#include "report/text/result_text.hpp"
#include "report/text/whole_job_text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/launches.hpp"

namespace a2av::cli {
namespace {

constexpr std::uint64_t usual_replays = 5;

Usage launches_usage() {
  Usage usage{
      "a2av replay TRACE -o FOLDER [options] -- LAUNCHER...",
      "Measures a trace in several launches of a2av-replay, which become FOLDER/1, FOLDER/2 and so on. Its\n"
      "interval includes the spread between them. Given again, it makes the launches that are missing.\n"
      "The exit status is 4 if the time ran out before the last.",
      "a2av replay wrf.a2av -o results/new-cluster -- mpirun -np 160",
      {{"output,o", "FOLDER", "for the launches"},
       {"launches", "N", "how many (default: 5, and 1 with --explain)"},
       {"max-time", "TIME", "for the whole command (default: 5min)"},
       {"force", "", "start again, and replace the launches in the folder"},
       {"mode", "MODE", "trace: every call in order (default for a capture); patterns: each on its own"}}};
  const std::set<std::string> not_passed_on{"output,o", "max-time",  "force", "mode",
                                            "links",    "variables", "values"};
  for (const Flag& flag : replay::replay_usage().flags) {
    if (!not_passed_on.contains(flag.name)) usage.flags.push_back(flag);
  }
  return usage;
}

std::string launches_summary(const Platform& platform, const Trace& trace) {
  const Result& first = platform.first();
  std::string text =
      fmt::format("Replay of {} on {}, {}: {}, mode {}{}\n\n{}", printable(first.trace_name),
                  count_of(first.ranks, "rank"), count_of(first.hosts.size(), "host"),
                  count_of(platform.launches.size(), "launch"), first.mode, memory_words(first),
                  first.explanation ? explanation_text(first) : over_launches_text(platform));
  if (trace.timings.timestamps) text += beside_application_text(application_result(trace, ""), platform);
  if (std::ranges::all_of(platform.launches, &Result::payload_checked))
    text += "Payload checked: every received byte of every pattern was right.\n";
  return text + whole_run_text(platform.launches) + fmt::format("Result: {}\n", printable(platform.name));
}

int run_launches(const Arguments& arguments) {
  const auto [path, launcher] = file_and_command(arguments, "a trace", "a launcher, such as mpirun -np 160");
  launch::require_launcher_alone(launcher, "replay", "mpirun -np 160");
  std::vector<std::string> flags = arguments.words_without({"output", "launches", "max-time", "force"});
  std::vector<std::string> line{path};
  line.insert(line.end(), flags.begin(), flags.end());
  replay::read_options(Arguments(replay::replay_usage(), line), line);  // so that a mistake costs no launch

  const std::uint64_t launches = arguments.get("launches", above_zero(parse_count))
                                     .value_or(arguments.has("explain") ? 1 : usual_replays);
  const double max_time_s = arguments.get("max-time", above_zero(parse_time)).value_or(300);
  std::string folder = arguments.required("output");
  while (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
  if (folder.empty()) fail_usage("the output's name is empty");
  mark_unfinished(folder);
  const Trace trace = read_trace(path);
  if (!arguments.has("mode") && trace.timings.timestamps) flags.insert(flags.end(), {"--mode", "trace"});
  const auto [platform, missing] = launch::make_launches(
      {folder, launcher, path, trace_identity(trace), rest_identity(trace), flags, launches, max_time_s,
       arguments.has("force"),
       // Another seed would give another placement.
       !arguments.has("seed") && !arguments.has("placement") && !arguments.has("explain")});

  if (missing == 0) mark_finished(folder);
  if (platform) {
    std::set<std::string> seen;
    for (const Result& launch : platform->launches) {
      for (const std::string& warning : launch.warnings) {
        if (seen.insert(warning).second) warn(warning);
      }
    }
    write_file("-", launches_summary(*platform, trace));
  }
  if (missing > 0) {
    tell("error",
         platform
             ? fmt::format(
                   "the time ran out with {} missing; the same command, without --force, goes on from here",
                   count_of(missing, "launch"))
             : fmt::format("the time ran out, and the folder's launches are as they were; raise --max-time{}",
                           trace.timings.timeline && !arguments.has("no-rest") ? ", or add --no-rest" : ""));
  }
  return missing > 0 || (platform->first().explanation && !outcomes_of(platform->first()).measured()) ? 4 : 0;
}

}  // namespace

const Command replay_command{"replay", "measure a trace here, in several launches", launches_usage,
                             run_launches};

}  // namespace a2av::cli
