#include "tools/tuning/tune.hpp"

#include <cstdlib>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "tools/cli/commands.hpp"
#include "tools/tuning/settings_file.hpp"
#include "tools/tuning/tuning_text.hpp"

namespace a2av::cli {
namespace {

Usage tune_usage() {
  return {
      "a2av tune TRACE -o SETTINGS [options] -- LAUNCHER...",
      "Searches, on replays, for settings that make the trace's calls faster: the allocator's, the MPI\n"
      "library's, a placement, or another exchange. `a2av run` applies them to the application.\n"
      "The exit status is 4 if it reached no conclusion.",
      "a2av tune wrf.a2av -o wrf.settings -- mpirun -np 160",
      {{"output,o", "SETTINGS", "the file to write"},
       force_flag(),
       {"max-time", "TIME", "for the whole search (default: 5min, and the launches' start-up)"},
       {"pattern", "N", "only the calls of this pattern"},
       {"site", "N", "only the calls from this site (see a2av info --sites)"},
       {"cpus-per-rank", "N", "the cores that a placement gives each rank (default: OMP_NUM_THREADS, or 1)"},
       {"rescale", "", "fit the trace to the number of ranks launched"},
       work_dir_flag(),
       {"json", "", "print JSON"}}};
}

Rank threads_per_rank() {
  const char* threads = std::getenv("OMP_NUM_THREADS");
  return threads == nullptr ? 1 : static_cast<Rank>(std::clamp(std::atol(threads), 1L, 65536L));
}

int run_tune(const Arguments& arguments) {
  const auto [trace, launcher] = file_and_command(arguments, "a trace", "a launcher, such as mpirun -np 160");
  tuning::TuneOptions options{trace,
                              launcher,
                              "",
                              launch::time_limit(arguments, 300),
                              arguments.has("rescale"),
                              arguments.get("cpus-per-rank", parse_rank_count).value_or(threads_per_rank()),
                              arguments.get("pattern", parse_count),
                              arguments.get("site", parse_count)};
  const std::string output = arguments.required("output");
  tuning::check_settings_output(output, arguments.has("force"));
  const WorkFolder work = work_folder(arguments);
  options.work_folder = work.path();

  tuning::Tuning tuning = tuning::tune(options);
  if (tuning.launched.oversubscribed)
    warn("ranks outnumber cores, so the settings suit the scheduler more than the network");
  if (!tuning.of_transfer && tuning.launched.replay()->clock_error > 0 && tuning.all_blocking)
    warn("the hosts' clocks are too far apart to tell transfer from waiting, so whole times are compared");
  if ((tuning.search.concludes() && tuning.device.empty()) || !path_exists(output)) {
    write_settings(output, tuning, tuning_summary(tuning));
  } else {
    note(fmt::format("the search reached no conclusion, so {} stays as it was", printable(output)));
    tuning.unproven.reset();
  }
  write_file("-", arguments.has("json") ? tuning_json(tuning, output) : tuning_text(tuning, output));
  return tuning.search.concludes() ? 0 : 4;
}

}  // namespace

const Command tune_command{"tune", "find settings that make a trace's calls faster", tune_usage, run_tune};

}  // namespace a2av::cli
