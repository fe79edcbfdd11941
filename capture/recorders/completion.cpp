// The hooks that see a nonblocking or persistent call complete.

#include <mpi.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "capture/recorders/hooks.hpp"

namespace a2av::capture {
namespace {

using rank_log::Account;

/// Which of its requests a Wait or Test has completed: all or none, or else those listed.
struct Completed {
  bool all = false;
  std::span<const int> indices{};

  [[nodiscard]] std::size_t among(std::size_t requests) const { return all ? requests : indices.size(); }
};

enum class Manner { waits, polls, frees };

/// The arguments of a Wait or Test.
struct Waiting {
  const Interception& call;
  Manner manner;
  std::span<const MPI_Request> variables;
  MPI_Status* statuses;  ///< one for each request that completes
  std::size_t most_statuses = variables.size();
};

/// MPICH's Fortran bindings renumber indices only after the C function has returned, so these are from 0.
Completed listed(const int* indices, int count) {
  return {false, {indices, count == MPI_UNDEFINED ? 0 : static_cast<std::size_t>(count)}};
}
Completed one_of(const int* index) { return listed(index, *index == MPI_UNDEFINED ? 0 : 1); }

/// A call's Waits and Tests are logged as one, which ends with the last. The computing between them then lies
/// before it.
void log_completed(Recorder& recorder, OpenCall call, std::int64_t exit_ns) {
  if (!call.is_logged) return;
  rank_log::CallRecord& record = call.record;
  record.exit_ns = std::max(exit_ns, call.returned_ns);
  const std::int64_t awaited_ns = std::max(record.exit_ns - call.waited_ns, call.returned_ns);
  if (!call.in_full()) {
    record.exit_ns -= awaited_ns - call.returned_ns;
    return recorder.tally(record, false);
  }
  if (call.probed) recorder.state(call.probed->finish());
  recorder.flight(call.returned_ns - record.enter_ns, awaited_ns - record.enter_ns);
  recorder.call(record);
}

/// One Wait or Test, while some call is in flight. It only copies the handles beforehand, and then looks up
/// those that completed. An exception settles it too.
class Watch {
 public:
  /// It may give the call statuses of its own.
  Watch(Waiting& waiting, std::int64_t entered)
      : waiting_(waiting), variables_(waiting.variables), entered_(entered) {
    rank_capture->guarded_without_floats([&] {
      ThreadState& thread = rank_capture->own_thread();
      if (thread.starts != 0) [[unlikely]]
        lose_calls(thread);
      const auto bytes = std::as_bytes(variables_);
      thread.handles.assign(bytes.begin(), bytes.end());
      thread.starts = rank_capture->requests().starts() + 1;
      number_ = ++thread.waits;
      thread_ = &thread;
      if (timeline_ != nullptr && timeline_->needs_statuses()) [[unlikely]]
        ask_for_statuses(thread);
    });
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() {
    if (thread_ != nullptr) [[unlikely]]
      settle({}, true);
  }

  /// A call is complete too if MPI has freed its request.
  [[gnu::flatten]] void settle(const Completed& completed, bool failed = false) {
    ThreadState* thread = std::exchange(thread_, nullptr);
    if (thread == nullptr || thread->waits != number_) return;
    const std::int64_t left = quick_ticks();
    rank_capture->guarded_without_floats([&] {
      if (has_statuses_) [[unlikely]]
        read_statuses(completed);
      rank_capture->locked([&](Recorder& recorder, Requests& requests) {
        if (requests.any_started()) settle_started(*thread, completed, recorder, requests);
        if (!rank_capture->summing()) return;
        rank_capture->sum_locked(
            {&waiting_.call, account_, entered_, left, false, waiting_.manner == Manner::polls});
        if (timeline_ != nullptr) failed ? timeline_->give_up() : add_steps(*thread, completed);
      });
    });
    if (any_logged_in_full_) rank_capture->guarded([&] { rank_capture->arm_prober(exit_ns_); });
    thread->starts = 0;
  }

 private:
  static std::uint64_t handle_in(const ThreadState& thread, std::size_t index) {
    MPI_Request handle{};
    std::memcpy(&handle, thread.handles.data() + index * sizeof handle, sizeof handle);
    return bits_of(handle);
  }

  [[gnu::noinline]] void ask_for_statuses(ThreadState& thread) {
    has_statuses_ = waiting_.manner != Manner::frees && waiting_.statuses != nullptr;
    if (waiting_.manner == Manner::frees ||
        (waiting_.statuses != MPI_STATUS_IGNORE && waiting_.statuses != MPI_STATUSES_IGNORE))
      return;
    thread.statuses.resize((waiting_.most_statuses + 1) * sizeof(MPI_Status));
    waiting_.statuses = reinterpret_cast<MPI_Status*>(thread.statuses.data());
    has_statuses_ = true;
  }

  [[gnu::noinline]] void read_statuses(Completed completed) {
    for (const MPI_Status& status : std::span(waiting_.statuses, completed.among(variables_.size()))) {
      int cancelled = 0;
      PMPI_Test_cancelled(&status, &cancelled);
      envelopes_.push_back({status.MPI_SOURCE, status.MPI_TAG, cancelled != 0});
    }
  }

  void add_steps(const ThreadState& thread, const Completed& completed) {
    const std::size_t count = completed.among(variables_.size());
    if (count == 0) timeline_->miss();
    for (std::size_t each = 0; each < count; ++each) {
      timeline_->complete(
          handle_in(thread, completed.all ? each : static_cast<std::size_t>(completed.indices[each])),
          has_statuses_ ? envelopes_[each] : Envelope(), waiting_.manner == Manner::frees);
    }
  }

  [[gnu::noinline]] void settle_started(const ThreadState& thread, const Completed& completed,
                                        Recorder& recorder, Requests& requests) {
    const FloatGuard guard;
    const auto look_at = [&](std::size_t index, bool complete) {
      const std::uint64_t handle = handle_in(thread, index);
      if (!requests.may_be_started(handle)) return;
      if (const auto entry = requests.find(handle, &variables_[index], thread.starts - 1))
        add(recorder, requests, *entry, complete || variables_[index] == MPI_REQUEST_NULL);
    };
    for (const int index : completed.indices) look_at(static_cast<std::size_t>(index), true);
    for (std::size_t index = 0; index < (completed.indices.empty() ? variables_.size() : 0); ++index)
      look_at(index, completed.all);
  }

  /// After a longjmp, nothing says which of that Wait's handles are still its calls'.
  [[gnu::noinline]] static void lose_calls(const ThreadState& thread) {
    rank_capture->locked([&](Recorder& /*recorder*/, Requests& requests) {
      if (Timeline* timeline = rank_capture->timeline()) timeline->give_up();
      for (std::size_t index = 0; index < thread.handles.size() / sizeof(MPI_Request); ++index) {
        const auto entry = requests.find(handle_in(thread, index), nullptr, thread.starts - 1);
        if (!entry) continue;
        if (const OpenCall call = requests.complete(*entry); call.is_logged && call.in_full())
          rank_capture->lose_call();
      }
    });
  }

  /// The whole time goes to the highest account among the calls.
  void add(Recorder& recorder, Requests& requests, Requests::Entry entry, bool complete) {
    OpenCall& call = entry->second.call;
    account_ = std::max(account_, call.account);
    if (call.is_logged && exit_ns_ == 0) exit_ns_ = monotonic_ns();
    if (call.is_logged) call.waited_ns += exit_ns_ - enter_ns_;
    if (!complete) return;
    any_logged_in_full_ = any_logged_in_full_ || (call.is_logged && call.in_full());
    log_completed(recorder, requests.complete(entry), exit_ns_);
  }

  Waiting& waiting_;
  std::span<const MPI_Request> variables_;
  Timeline* timeline_ = rank_capture->timeline();
  bool has_statuses_ = false;
  std::vector<Envelope> envelopes_;
  std::int64_t entered_;
  std::int64_t enter_ns_ = rank_capture->requests().any_started() ? monotonic_ns() : 0;
  std::int64_t exit_ns_ = 0;
  ThreadState* thread_ = nullptr;
  std::uint64_t number_ = 0;
  Account account_ = Account::point_to_point;
  bool any_logged_in_full_ = false;
};

/// `real(statuses)` makes the call. `completed()` reads its outputs, which are defined only if it succeeded.
template <class Real, class Find>
int watch(Waiting waiting, Real real, Find completed) {
  if (rank_capture == nullptr) return real(waiting.statuses);
  const std::int64_t entered = quick_ticks();
  const Timeline* timeline = rank_capture->timeline();
  int code = MPI_SUCCESS;
  if (rank_capture->requests().any_started() || (timeline != nullptr && timeline->any_open())) {
    Watch calls(waiting, entered);
    code = real(waiting.statuses);
    if (code == MPI_SUCCESS) calls.settle(completed());
  } else {
    code = real(waiting.statuses);
    const bool polls = waiting.manner == Manner::polls;
    rank_capture->sum({&waiting.call, Account::point_to_point, entered, quick_ticks(), false, polls}, {},
                      [&](Timeline& steps) {
                        if (polls) steps.miss();
                      });
  }
  rank_capture->note_library_ran();
  return code;
}

/// The statuses are the last argument.
template <class... Args>
auto with_statuses(const Interception& in, Args... args) {
  return [=, &in](MPI_Status* statuses) { return call_next(in, args..., statuses); };
}

int wait_one(const Interception& in, MPI_Request* request, MPI_Status* status) {
  return watch({in, Manner::waits, handles(request, 1), status}, with_statuses(in, request),
               [] { return Completed{true}; });
}

int wait_all(const Interception& in, int count, MPI_Request* requests, MPI_Status* statuses) {
  return watch({in, Manner::waits, handles(requests, count), statuses}, with_statuses(in, count, requests),
               [] { return Completed{true}; });
}

int wait_any(const Interception& in, int count, MPI_Request* requests, int* index, MPI_Status* status) {
  return watch({in, Manner::waits, handles(requests, count), status, 1},
               with_statuses(in, count, requests, index), [&] { return one_of(index); });
}

int test_one(const Interception& in, MPI_Request* request, int* flag, MPI_Status* status) {
  return watch({in, Manner::polls, handles(request, 1), status}, with_statuses(in, request, flag),
               [&] { return Completed{*flag != 0}; });
}

int test_all(const Interception& in, int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  return watch({in, Manner::polls, handles(requests, count), statuses},
               with_statuses(in, count, requests, flag), [&] { return Completed{*flag != 0}; });
}

int test_any(const Interception& in, int count, MPI_Request* requests, int* index, int* flag,
             MPI_Status* status) {
  return watch({in, Manner::polls, handles(requests, count), status, 1},
               with_statuses(in, count, requests, index, flag),
               [&] { return *flag != 0 ? one_of(index) : Completed(); });
}

template <Manner How>
int wait_or_test_some(const Interception& in, int count, MPI_Request* requests, int* done, int* indices,
                      MPI_Status* statuses) {
  return watch({in, How, handles(requests, count), statuses},
               with_statuses(in, count, requests, done, indices), [&] { return listed(indices, *done); });
}

int get_status(const Interception& in, MPI_Request request, int* flag, MPI_Status* status) {
  return watch({in, Manner::polls, handles(&request, 1), status}, with_statuses(in, request, flag),
               [&] { return Completed{*flag != 0}; });
}

int request_free(const Interception& in, MPI_Request* request) {
  if (rank_capture != nullptr && request != nullptr) {
    rank_capture->guarded_and_locked(
        [&](Recorder& /*recorder*/, Requests& requests) { requests.remove_persistent(bits_of(*request)); });
  }
  return watch(
      {in, Manner::frees, handles(request, 1), nullptr},
      [&](MPI_Status* /*none*/) { return call_next(in, request); }, [] { return Completed{true}; });
}

int cancel(const Interception& in, MPI_Request* request) {
  if (!is_summing()) return call_next(in, request);
  const std::int64_t entered = quick_ticks();
  const int code = call_next(in, request);
  if (code != MPI_SUCCESS) return code;
  rank_capture->sum({&in, Account::point_to_point, entered, quick_ticks(), false}, {},
                    [&](Timeline& timeline) { timeline.cancel(bits_of(*request)); });
  return code;
}

}  // namespace

std::span<const Hook> completion_hooks() {
  static const auto hooks = std::to_array<Hook>({
      {"MPI_Wait", wait_one},
      {"MPI_Waitall", wait_all},
      {"MPI_Waitany", wait_any},
      {"MPI_Waitsome", wait_or_test_some<Manner::waits>},
      {"MPI_Test", test_one},
      {"MPI_Testall", test_all},
      {"MPI_Testany", test_any},
      {"MPI_Testsome", wait_or_test_some<Manner::polls>},
      {"MPI_Request_get_status", get_status},
      {"MPI_Request_get_status_all", test_all},
      {"MPI_Request_get_status_any", test_any},
      {"MPI_Request_get_status_some", wait_or_test_some<Manner::polls>},
      {"MPI_Request_free", request_free},
      {"MPI_Cancel", cancel},
  });
  return hooks;
}

}  // namespace a2av::capture
