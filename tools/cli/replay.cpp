#include <algorithm>
#include <set>

#include "analysis/profile/application.hpp"
#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "replay/options.hpp"
#include "report/answers/platform.hpp"
#include "tools/cli/commands.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/numbered_folder.hpp"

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
       {"max-time", "TIME", "for the whole command (default: 5min, and the launches' start-up)"},
       {"force", "", "start again, and replace the launches in the folder"},
       {"mode", "MODE", "trace: every call in order (default for a capture); patterns: each on its own"}}};
  const std::set<std::string> not_passed_on{"output,o", "max-time",  "force", "mode",
                                            "links",    "variables", "values"};
  for (const Flag& flag : replay::replay_usage().flags) {
    if (!not_passed_on.contains(flag.name)) usage.flags.push_back(flag);
  }
  return usage;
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
  const launch::TimeLimit limit = launch::time_limit(arguments, 300);
  std::string folder = arguments.required("output");
  while (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
  if (folder.empty()) fail_usage("the output's name is empty");
  mark_unfinished(folder);
  const Trace trace = read_trace(path);
  if (!arguments.has("mode") && trace.timings.timestamps) flags.insert(flags.end(), {"--mode", "trace"});
  const Platform platform = platform_of(
      folder, launch::make_launches(
                  {folder, launcher, path, trace_identity(trace), rest_identity(trace), flags, launches,
                   limit, arguments.has("force"),
                   // Another seed would give another placement.
                   !arguments.has("seed") && !arguments.has("placement") && !arguments.has("explain")}));

  const std::uint64_t missing = launches - std::min<std::uint64_t>(platform.launches.size(), launches);
  if (missing == 0) mark_finished(folder);
  if (!platform.launches.empty()) {
    std::set<std::string> seen;
    for (const Result& launch : platform.launches) {
      for (const std::string& warning : launch.warnings) {
        // Launches repeat one another, but for their figures.
        std::string words = warning;
        std::erase_if(words, [](char c) { return c >= '0' && c <= '9'; });
        if (seen.insert(words).second) warn(warning);
      }
    }
    const auto agreement =
        trace.timings.timestamps
            ? try_compare(platform_of("", {application_result(trace, "")}), platform, Match::content)
            : std::nullopt;
    write_file("-", fmt::format("{}Result: {}\n", terminal_text(report::replay_document(platform, agreement)),
                                printable(folder)));
  }
  if (missing > 0) {
    tell("error",
         !platform.launches.empty()
             ? fmt::format(
                   "the time ran out with {} missing; the same command, without --force, goes on from here",
                   count_of(missing, "launch"))
             : fmt::format("the time ran out, and the folder's launches are as they were; raise --max-time{}",
                           trace.timings.timeline && !arguments.has("no-rest") ? ", or add --no-rest" : ""));
  }
  return missing > 0 || (platform.outcomes && !platform.outcomes->measured) ? 4 : 0;
}

}  // namespace

const Command replay_command{"replay", "measure a trace here, in several launches", launches_usage,
                             run_launches};

}  // namespace a2av::cli
