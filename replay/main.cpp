#include "core/base/files.hpp"
#include "core/base/launched_as.hpp"
#include "core/trace/file/trace_file.hpp"
#include "exchange/methods/components.hpp"
#include "exchange/methods/open_mpi.hpp"
#include "replay/links/link_check.hpp"
#include "replay/replay.hpp"
#include "replay/world/world.hpp"

namespace {

using namespace a2av;
using namespace a2av::replay;

/// A trace that this rank cannot read is rank 0's to report.
bool needs_threads(const Options& options) try {
  return options.workload.mode == ReplayMode::trace && trace_needs_threads(options.workload.path);
} catch (const Error&) {
  return false;
}

/// Under another MPI's launcher, each process is a job of its own. The first speaks, and fails, for them all:
/// a launcher ends the others as soon as one has failed.
int refuse_foreign_launcher(long launched, bool later) {
  const std::string version = exchange::library_version();
  MPI_Finalize();
  if (later) return 0;
  tell("error",
       fmt::format("the launcher started {0} processes, but MPI made {0} jobs of one rank of them. "
                   "a2av-replay uses {1}: start it with that library's launcher, or give srun the right "
                   "--mpi. `a2av doctor -- LAUNCHER...` tries a launcher",
                   launched, excerpt(first_line(version))));
  return 1;
}

int run_with_mpi(const Options& options, const Failure& usage_failure) {
  if (options.design.explain || options.design.asks_for(exchange::Method::open_mpi))
    exchange::allow_open_mpi_algorithms();
  // MPI_Init may set these variables for a process that it takes to be alone.
  const long launched = launched_processes();
  const bool later = is_later_process();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, needs_threads(options) ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  if (launched > 1 && process_count() == 1) return refuse_foreign_launcher(launched, later);
  int status = 0;
  try {
    agree(usage_failure);
    MPI_Allreduce(MPI_IN_PLACE, &provided, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    status =
        options.links ? check_links(options.output) : replay_trace(options, provided == MPI_THREAD_MULTIPLE);
  } catch (const Stop& stop) {
    status = stop.status;
  } catch (const std::exception&) {
    // The other ranks are inside a collective and cannot be told.
    tell("error", current_failure().message);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  Options options;
  Failure failure;
  try {
    Usage usage = replay_usage();
    usage.flags.push_back({"version", "", "show the version"});
    const Arguments arguments(usage, std::span(words).subspan(1));
    if (arguments.has("help") || arguments.has("version")) {
      if (!is_later_process())
        write_file("-", arguments.has("help") ? help_text(usage) : "a2av-replay " A2AV_VERSION "\n");
      return 0;
    }
    options = read_options(arguments, words);
  } catch (const std::exception&) {
    failure = current_failure();
  }
  return run_with_mpi(options, failure);
}
