#include <algorithm>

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

constexpr std::string_view next_replay = "--then";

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

/// Returns its exit status.
int run_one(const Options& options, const Failure& usage_failure, bool has_threads) {
  try {
    agree(usage_failure);
    return options.links ? check_links(options.output) : replay_trace(options, has_threads);
  } catch (const Stop& stop) {
    return stop.status;
  } catch (const std::exception&) {
    // The other ranks are inside a collective and cannot be told.
    tell("error", current_failure().message);
    return MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

int run_with_mpi(std::span<const Options> replays, const Failure& usage_failure) {
  if (std::ranges::any_of(replays, [](const Options& options) {
        return options.design.explain || options.design.asks_for(exchange::Method::open_mpi);
      }))
    exchange::allow_open_mpi_algorithms();
  // MPI_Init may set these variables for a process that it takes to be alone.
  const long launched = launched_processes();
  const bool later = is_later_process();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr,
                  std::ranges::any_of(replays, needs_threads) ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  if (launched > 1 && process_count() == 1) return refuse_foreign_launcher(launched, later);
  MPI_Allreduce(MPI_IN_PLACE, &provided, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  int status = 0;
  for (const Options& options : replays) {
    const int own = run_one(options, usage_failure, provided == MPI_THREAD_MULTIPLE);
    if (status == 0) status = own;
  }
  MPI_Finalize();
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::vector<std::string>> lines{{argv[0]}};
  for (const std::string_view word : std::span(argv, static_cast<std::size_t>(argc)).subspan(1))
    word == next_replay ? void(lines.push_back({argv[0]})) : void(lines.back().emplace_back(word));
  std::vector<Options> replays;
  Failure failure;
  try {
    Usage usage = replay_usage();
    usage.flags.push_back({std::string(next_replay.substr(2)), "",
                           "another replay follows in the same launch, with its own trace and options"});
    usage.flags.push_back({"version", "", "show the version"});
    for (const std::vector<std::string>& words : lines) {
      const Arguments arguments(usage, std::span(words).subspan(1));
      if (arguments.has("help") || arguments.has("version")) {
        if (!is_later_process())
          write_file("-", arguments.has("help") ? help_text(usage) : "a2av-replay " A2AV_VERSION "\n");
        return 0;
      }
      replays.push_back(read_options(arguments, words));
    }
  } catch (const std::exception&) {
    failure = current_failure();
    replays.resize(1);
  }
  return run_with_mpi(replays, failure);
}
