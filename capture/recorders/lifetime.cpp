// The hooks that open and close a rank's capture, and the recorder's entry point.

#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>

#include "capture/recorders/clock_exchange.hpp"
#include "capture/recorders/communicators.hpp"
#include "capture/recorders/datatypes.hpp"
#include "capture/recorders/hooks.hpp"
#include "capture/recorders/windows.hpp"
#include "capture/recorders/world_group.hpp"
#include "core/preload/launch_name.hpp"
#include "core/preload/mpi_services.hpp"
#include "core/preload/roll_call.hpp"

namespace a2av::capture {
namespace {

ClockExchange* exchange = nullptr;
/// Any thread may begin or end a session.
std::mutex lifetime_mutex;
rusage usage_at_start{};
CoreUse core_use_at_start;

rusage own_usage() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage;
}

std::int64_t system_ns(const rusage& usage) {
  return usage.ru_stime.tv_sec * 1'000'000'000 + usage.ru_stime.tv_usec * 1000;
}

/// A rank that cannot log takes part all the same, or the others would wait for it forever.
void exchange_clocks() {
  const ClockOffset offset = exchange->measure();
  const std::int64_t origin_ns = exchange->now_ns() - offset.offset_ns;
  if (rank_capture == nullptr) return;
  rank_capture->guarded_and_locked([&](Recorder& recorder, Requests& /*requests*/) {
    recorder.clock(offset);
    if (Timeline* timeline = rank_capture->timeline()) timeline->begin_at(origin_ns);
  });
}

/// While it lives, what the rank sends is ours, and no part of the application's rest.
struct OwnMessages {
  OwnMessages() { RankCapture::own_messages = true; }
  OwnMessages(const OwnMessages&) = delete;
  OwnMessages& operator=(const OwnMessages&) = delete;
  ~OwnMessages() { RankCapture::own_messages = false; }
};

void exchange_clocks_again() {
  try {
    const FloatGuard guard;
    const OwnMessages own;
    exchange->meet();
    exchange_clocks();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "a2av: warning: cannot compare clocks: %s\n", error.what());
  }
}

ProcessInfo describe_rank() {
  ProcessInfo process = describe_process();
  const WorldRank own = own_world_rank();
  process.rank = own.rank;
  process.ranks = own.ranks;
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> version{};
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  process.library = version.data();
  return process;
}

void warn_from(int speaker, const ProcessInfo& process, const std::string& problem) {
  if (process.rank == speaker && !problem.empty())
    std::fprintf(stderr, "a2av: warning: %s; the application runs on\n", problem.c_str());
}

/// Opens the log, or goes on with it. Returns why it cannot be written, the first time.
std::string begin_capture(const ProcessInfo& process, bool threads, bool mpi_was_in_use) {
  std::string problem;
  if (rank_capture == nullptr) {
    try {
      rank_capture = new RankCapture(settings_from_environment(), process, threads);
    } catch (const std::bad_alloc&) {
      return "rank " + std::to_string(process.rank) + " has no memory for a log";
    }
    usage_at_start = own_usage();
    core_use_at_start = core_use();
    warn_from(0, process, rank_capture->settings().problem);
    if (!rank_capture->problem().empty())
      problem = "rank " + std::to_string(process.rank) + " " + rank_capture->problem();
  } else {
    rank_capture->resume(threads);
  }
  if (mpi_was_in_use) return problem;
  rank_capture->guarded(start_tracking_communicators);
  rank_capture->guarded(start_tracking_datatypes);
  rank_capture->guarded(start_tracking_windows);
  return problem;
}

/// Starts the clock exchange if every rank will take part. If not, rank 0 returns who will not.
std::string open_exchange(ProcessInfo& process) {
  const Settings settings = settings_from_environment();
  const std::string launch = settings.sync_clocks && process.ranks > 1 ? preload::launch_name() : "";
  if (launch.empty()) return {};
  const preload::Attendance attendance = preload::call_roll(settings.folder, launch);
  if (attendance.all_present) {
    exchange = new ClockExchange(process.clock);
    // A log that a session has opened keeps its name for the job, and all must have the same.
    if (exchange->first_rank_with(rank_capture != nullptr) == process.ranks) process.job = exchange->job();
  }
  if (attendance.absent == 0) return {};
  const int more = attendance.absent - 1;
  return "rank " + std::to_string(attendance.first_absent) +
         (more == 0 ? "" : ", like " + std::to_string(more) + " more,") + " cannot write a log in " +
         settings.folder + " or lacks the preload, so clocks are not compared";
}

/// The last time counts.
void note_finalising() {
  if (rank_capture == nullptr) return;
  rank_capture->guarded([] {
    const rusage now = own_usage();
    const long repeated_faults = now.ru_minflt - usage_at_start.ru_minflt -
                                 (now.ru_maxrss - usage_at_start.ru_maxrss) * 1024 / getpagesize();
    const CoreUse use = core_use();
    const auto queued =
        rank_capture->settings().allow_shared_cores ? std::nullopt : queued_between(core_use_at_start, use);
    rank_capture->locked([&](Recorder& recorder, Requests& /*requests*/) {
      if (Timeline* timeline = rank_capture->timeline()) timeline->end();
      recorder.finalising(monotonic_ns());
      if (queued) recorder.queued(*queued);
      if (use.interrupted_ns > core_use_at_start.interrupted_ns)
        recorder.interrupted(use.interrupted_ns - core_use_at_start.interrupted_ns);
      if (repeated_faults > 0)
        recorder.paging(static_cast<std::uint64_t>(repeated_faults),
                        system_ns(now) - system_ns(usage_at_start));
    });
  });
}

void begin_world_model() {
  const OwnMessages own;
  const bool mpi_was_in_use = mpi_in_use();
  note_world_model(true);
  ProcessInfo process = describe_rank();
  const std::string absentees = open_exchange(process);
  const std::string problem = begin_capture(process, preload::has_threads(), mpi_was_in_use);
  if (rank_capture != nullptr) rank_capture->guarded(track_predefined_communicators);
  // The application's own callbacks in MPI_Finalize are part of its run.
  preload::at_finalize([] {
    note_finalising();
    if (exchange != nullptr && !exchange->one_clock()) exchange_clocks_again();
  });
  if (exchange == nullptr) return warn_from(0, process, problem.empty() ? absentees : problem);

  warn_from(exchange->first_rank_with(!problem.empty()), process, problem);
  exchange_clocks();
  if (mpi_was_in_use || rank_capture == nullptr) return;
  usage_at_start = own_usage();
  core_use_at_start = core_use();
  rank_capture->guarded_and_locked(
      [](Recorder& recorder, Requests& /*requests*/) { recorder.began(monotonic_ns()); });
}

/// MPI_Session_init is not collective, so clocks cannot be compared in it.
void begin_session(SessionHandle session) {
  const bool mpi_was_in_use = mpi_in_use();
  note_session_begun(session);
  const ProcessInfo process = describe_rank();
  warn_from(0, process, begin_capture(process, true, mpi_was_in_use));
}

template <class Begin>
int begin_after(int code, Begin begin) {
  try {
    const FloatGuard guard;
    const std::lock_guard lock(lifetime_mutex);
    if (code == MPI_SUCCESS) begin();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "a2av: warning: capture cannot start: %s; the application runs on\n", error.what());
  }
  return code;
}

int end_after(int code) {
  const std::lock_guard lock(lifetime_mutex);
  if (rank_capture != nullptr && !mpi_in_use()) rank_capture->finish();
  return code;
}

template <class... Args>
int init(const Interception& interception, Args... args) {
  return begin_after(call_next(interception, args...), begin_world_model);
}

int finalize(const Interception& interception) {
  note_finalising();
  const int code = call_next(interception);
  note_world_model(false);
  return end_after(code);
}

int session_init(const Interception& interception, MPI_Info info, MPI_Errhandler handler,
                 SessionHandle* session) {
  return begin_after(call_next(interception, info, handler, session), [&] { begin_session(*session); });
}

int session_finalize(const Interception& interception, SessionHandle* session) {
  note_finalising();
  if (session != nullptr) note_session_ending(*session);
  return end_after(call_next(interception, session));
}

int pcontrol(const Interception& interception, int level, void* a, void* b, void* c, void* d, void* e) {
  // The standard gives 0 and 1 as off and on, and 2 as a flush, which this log does not need.
  if (rank_capture != nullptr && (level == 0 || level == 1)) rank_capture->set_paused(level == 0);
  return reinterpret_cast<int (*)(int, ...)>(interception.next)(level, a, b, c, d, e);
}

std::span<const Hook> lifetime_hooks() {
  static const auto hooks = std::to_array<Hook>({
      {"MPI_Init", init<int*, char***>},
      {"MPI_Init_thread", init<int*, char***, int, int*>},
      {"MPI_Finalize", finalize},
      {"MPI_Session_init", session_init},
      {"MPI_Session_finalize", session_finalize},
      {"MPI_Pcontrol", pcontrol},
  });
  return hooks;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* a2av_find_hook(const char* function) {
  if (std::string_view(function) == is_inside_hook) return reinterpret_cast<void*>(IsInside{is_inside});
  for (const auto hooks : {lifetime_hooks(), collective_hooks(), start_hooks(), completion_hooks(),
                           communicator_hooks(), rest_hooks()}) {
    const auto hook = std::ranges::find(hooks, function, &Hook::function);
    if (hook != hooks.end()) return hook->address;
  }
  return nullptr;
}

}  // namespace a2av::capture
