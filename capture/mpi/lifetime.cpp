// The hooks that open and close a rank's capture, and the recorder's entry point.

#include <cstdio>

#include "capture/mpi/clock_exchange.hpp"
#include "capture/mpi/communicators.hpp"
#include "capture/mpi/hooks.hpp"

namespace a2av::capture {
namespace {

ClockExchange* exchange = nullptr;

/// A rank that cannot log takes part all the same, or the others would wait for it forever.
void exchange_clocks() {
  const ClockOffset offset = exchange->measure();
  session->guarded(
      [&] { session->locked([&](Recorder& recorder, Requests& /*requests*/) { recorder.clock(offset); }); });
}

/// MPI_Finalize begins by deleting MPI_COMM_SELF's attributes, newest first. This one is the oldest, so it
/// runs after the application's own callbacks, for which other ranks may still be waiting.
int on_finalize(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  try {
    exchange->meet();
    exchange_clocks();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "a2av: warning: cannot compare clocks: %s\n", error.what());
  }
  return MPI_SUCCESS;
}

void open_session() {
  Settings settings = settings_from_environment();
  ProcessInfo process = describe_process();
  PMPI_Comm_rank(MPI_COMM_WORLD, &process.rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &process.ranks);
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> version{};
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  process.library = version.data();
  if (process.rank == 0 && !settings.problem.empty())
    std::fprintf(stderr, "a2av: warning: %s\n", settings.problem.c_str());
  if (settings.sync_clocks) {
    exchange = new ClockExchange(process.clock);
    process.job = exchange->job();
  }

  int thread_level = 0;
  PMPI_Query_thread(&thread_level);
  session = new Session(std::move(settings), process, thread_level == MPI_THREAD_MULTIPLE);
  session->guarded(start_tracking_communicators);
  const bool failed = !session->problem().empty();
  const int speaker = exchange == nullptr ? 0 : exchange->first_rank_with(failed);
  if (failed && process.rank == speaker) {
    std::fprintf(stderr, "a2av: warning: rank %d %s; the application runs on\n", process.rank,
                 session->problem().c_str());
  }
  if (exchange == nullptr) return;
  exchange_clocks();
  if (exchange->one_clock()) return;
  int finalize_key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &finalize_key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, nullptr);
}

template <class... Args>
int init(const Interception& interception, Args... args) {
  const int code = call_next(interception, args...);
  if (code != MPI_SUCCESS || session != nullptr) return code;
  try {
    open_session();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "a2av: warning: capture cannot start: %s; the application runs on\n", error.what());
  }
  return code;
}

int finalize(const Interception& interception) {
  const int code = call_next(interception);
  if (session != nullptr) session->finish();
  return code;
}

int pcontrol(const Interception& interception, int level, void* a, void* b, void* c, void* d, void* e) {
  // The standard gives 0 and 1 as off and on, and 2 as a flush, which a mapped log does not need.
  if (session != nullptr && (level == 0 || level == 1)) session->set_paused(level == 0);
  return reinterpret_cast<int (*)(int, ...)>(interception.next)(level, a, b, c, d, e);
}

std::span<const Hook> lifetime_hooks() {
  static const auto hooks = std::to_array<Hook>({
      {"MPI_Init", init<int*, char***>},
      {"MPI_Init_thread", init<int*, char***, int, int*>},
      {"MPI_Finalize", finalize},
      {"MPI_Pcontrol", pcontrol},
  });
  return hooks;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* a2av_find_hook(const char* function) {
  for (const auto hooks : {lifetime_hooks(), collective_hooks(), request_hooks(), communicator_hooks()}) {
    const auto hook = std::ranges::find(hooks, function, &Hook::function);
    if (hook != hooks.end()) return hook->address;
  }
  return nullptr;
}

}  // namespace a2av::capture
