#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "tools/cli/commands.hpp"
#include "tools/tuning/tuning_text.hpp"

namespace a2av::cli {
namespace {

Usage run_usage() {
  return {"a2av run SETTINGS [options] -- COMMAND...",
          "Runs an application with the settings, on all its hosts. The exit status is the application's.\n"
          "With --confirm, the application's output goes to standard error.",
          "a2av run wrf.settings -- mpirun -np 160 ./wrf.exe\na2av run wrf.settings --confirm 5 -- mpirun "
          "-np 160 ./wrf.exe",
          {{"confirm", "N", "run it N times with the settings and N times without, in turns, and compare"},
           {"collectives", "",
            "with --confirm: time MPI_Alltoall and MPI_Alltoallw too (default: if the tuned trace has them)"},
           work_dir_flag(),
           {"json", "", "with --confirm: print JSON"}}};
}

int run_with_settings(const Arguments& arguments) {
  const auto [path, command] = file_and_command(arguments, "a settings file", "the command to run");
  const auto pairs = arguments.get("confirm", above_zero(parse_count));
  if (!pairs && (arguments.has("json") || arguments.has("collectives")))
    fail_usage("--json and --collectives go with --confirm");
  if (pairs > 10'000) fail_usage("--confirm: the limit is 10,000");
  const launch::Launch launch{command, launch::own_environment()};
  finish_replacing(parent_folder(absolute_path(path)));
  tuning::Settings settings = tuning::parse_settings(read_text(path), path, launch.environment);
  settings.collectives = settings.collectives || arguments.has("collectives");
  if (settings.variables.empty()) note(printable(path) + " sets nothing");
  const std::vector<std::string> warned = mismatches(settings, launch);
  for (const std::string& warning : warned) warn(warning);

  const WorkFolder work = work_folder(arguments);
  if (!pairs) return launch::run_child(with_settings(launch, settings, work.path()));
  const tuning::Confirmation confirmation = confirm(launch, settings, *pairs, work.path());
  for (const std::string& warning : confirmation.warnings) {
    if (std::ranges::count(warned, warning) == 0) warn(warning);
  }
  write_file("-", arguments.has("json") ? confirmation_json(confirmation) : confirmation_text(confirmation));
  return 0;
}

}  // namespace

const Command run_command{"run", "run an application with settings, and confirm their gain", run_usage,
                          run_with_settings};

}  // namespace a2av::cli
