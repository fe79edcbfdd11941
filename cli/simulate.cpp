#include "base/files.hpp"
#include "base/text.hpp"
#include "capture/launcher/child.hpp"
#include "capture/launcher/installation.hpp"
#include "cli/commands.hpp"
#include "simulator/usage.hpp"

namespace a2av::cli {
namespace {

int run_simulate(const Arguments& arguments) {
  const std::string program = capture::installed_path("bin/a2av-replay-smpi");
  if (!path_exists(program))
    fail("this a2av was built without SimGrid; install it (libsimgrid-dev), and build a2av from source");
  capture::Launch launch{{program, arguments.only_operand("a trace")}, capture::own_environment()};
  for (const Flag& flag : replay::simulation_usage().flags) {
    const std::string name(split(flag.name, ',')[0]);
    if (!arguments.has(name)) continue;
    launch.command.push_back("--" + name);
    if (!flag.value.empty()) launch.command.push_back(arguments.required(name));
  }
  const int status = capture::run_child(launch);
  if (status > 2) fail("SimGrid stopped with status {}; its own message, if any, is above", status);
  return status;
}

}  // namespace

const Command simulate_command{"simulate", "predict a result for a cluster that you do not have",
                               replay::simulation_usage, run_simulate};

}  // namespace a2av::cli
