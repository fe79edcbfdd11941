#include <algorithm>
#include <cstdlib>

#include "base/files.hpp"
#include "replay/exchanges/open_mpi.hpp"
#include "replay/launch.hpp"
#include "replay/world.hpp"
#include "trace/file/trace_file.hpp"

namespace {

using namespace a2av;
using namespace a2av::replay;

/// Whether a launcher has made this process a rank other than the first. MPI is not started just for --help.
bool is_later_rank() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) {
                               const char* rank = std::getenv(name);
                               return rank != nullptr && std::string_view(rank) != "0";
                             });
}

/// A trace that this rank cannot read is rank 0's to report.
bool needs_threads(const Options& options) try {
  return options.mode == ReplayMode::trace && trace_needs_threads(options.trace);
} catch (const Error&) {
  return false;
}

int run_with_mpi(const Options& options, const Failure& usage_failure) {
  if (options.explain || uses_open_mpi_algorithms(options)) allow_open_mpi_algorithms();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, needs_threads(options) ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  int status = 0;
  try {
    agree(usage_failure);
    MPI_Allreduce(MPI_IN_PLACE, &provided, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    launch(options, provided == MPI_THREAD_MULTIPLE);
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
      if (!is_later_rank())
        write_file("-", arguments.has("help") ? help_text(usage) : "a2av-replay " A2AV_VERSION "\n");
      return 0;
    }
    options = read_options(arguments, words);
  } catch (const std::exception&) {
    failure = current_failure();
  }
  return run_with_mpi(options, failure);
}
