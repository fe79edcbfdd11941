#include "base/files.hpp"
#include "base/text.hpp"
#include "capture/launcher/child.hpp"
#include "capture/launcher/installation.hpp"
#include "cli/commands.hpp"
#include "report/text/platform_text.hpp"
#include "result/result_folder.hpp"
#include "simulator/usage.hpp"

namespace a2av::cli {
namespace {

/// SimGrid holds one cluster in a process. `changed` replaces the values of some flags.
int simulate_once(const Arguments& arguments, const std::map<std::string, std::string>& changed) {
  const std::string program = capture::installed_path("bin/a2av-replay-smpi");
  if (!path_exists(program))
    fail("this a2av was built without SimGrid; install it (libsimgrid-dev), and build a2av from source");
  capture::Launch launch{{program, arguments.only_operand("a trace")}, capture::own_environment()};
  for (const Flag& flag : replay::simulation_usage().flags) {
    const std::string name(split(flag.name, ',')[0]);
    if (!arguments.has(name)) continue;
    launch.command.push_back("--" + name);
    if (!flag.value.empty())
      launch.command.push_back(changed.contains(name) ? changed.at(name) : arguments.required(name));
  }
  const int status = capture::run_child(launch);
  if (status > 2) fail("SimGrid stopped with status {}; its own message, if any, is above", status);
  return status;
}

int run_simulate(const Arguments& arguments) {
  const std::vector<Rank> counts = arguments.get("ranks", parse_rank_counts).value_or(std::vector<Rank>());
  if (counts.empty() && arguments.has("keep-shares")) fail_usage("--keep-shares goes with --ranks");
  if (counts.size() < 2)
    return simulate_once(arguments, {{"ranks", counts.empty() ? "" : std::to_string(counts[0])}});
  const auto folder_for = [&](Rank ranks) {
    return fmt::format("{}/{}", arguments.required("output"), ranks);
  };
  for (const Rank ranks : counts) check_result_folder(folder_for(ranks), arguments.has("force"));
  std::vector<Platform> platforms;
  for (const Rank ranks : counts) {
    if (const int status =
            simulate_once(arguments, {{"ranks", std::to_string(ranks)}, {"output", folder_for(ranks)}});
        status != 0)
      return status;
    platforms.push_back(read_platforms(folder_for(ranks))[0]);
    write_file("-", "\n");
  }
  write_file("-", platforms_text(platforms));
  return 0;
}

}  // namespace

const Command simulate_command{"simulate", "predict a result for a cluster that you do not have",
                               replay::simulation_usage, run_simulate};

}  // namespace a2av::cli
