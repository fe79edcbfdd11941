// The hooks that see a nonblocking or persistent call complete.

#include <mpi.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "capture/mpi/hooks.hpp"

namespace a2av::capture {
namespace {

using rank_log::Account;

/// Which of its requests a Wait or Test has completed: all or none, or else those listed.
struct Completed {
  bool all = false;
  std::span<const int> indices{};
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
  Watch(std::span<const MPI_Request> variables, std::int64_t entered)
      : variables_(variables), entered_(entered) {
    rank_capture->guarded([&] {
      ThreadState& thread = rank_capture->own_thread();
      if (thread.starts != 0) [[unlikely]]
        lose_calls(thread);
      const auto bytes = std::as_bytes(variables);
      thread.handles.assign(bytes.begin(), bytes.end());
      thread.starts = rank_capture->requests().starts();
      number_ = ++thread.waits;
      thread_ = &thread;
    });
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { settle({}); }

  /// A call is complete too if MPI has freed its request.
  void settle(Completed completed) {
    ThreadState* thread = std::exchange(thread_, nullptr);
    if (thread == nullptr || thread->waits != number_) return;
    rank_capture->guarded([&] {
      rank_capture->locked([&](Recorder& recorder, Requests& requests) {
        const auto look_at = [&](std::size_t index, bool complete) {
          const std::uint64_t handle = handle_in(*thread, index);
          if (!requests.may_be_started(handle)) return;
          if (const auto entry = requests.find(handle, &variables_[index], thread->starts))
            add(recorder, requests, *entry, complete || variables_[index] == MPI_REQUEST_NULL);
        };
        for (const int index : completed.indices) look_at(static_cast<std::size_t>(index), true);
        for (std::size_t index = 0; index < (completed.indices.empty() ? variables_.size() : 0); ++index)
          look_at(index, completed.all);
        if (rank_capture->summing()) rank_capture->sum_locked({account_, entered_, quick_ticks(), false});
      });
      if (any_logged_in_full_) rank_capture->arm_prober(exit_ns_);
    });
    thread->starts = 0;
  }

 private:
  static std::uint64_t handle_in(const ThreadState& thread, std::size_t index) {
    MPI_Request handle{};
    std::memcpy(&handle, thread.handles.data() + index * sizeof handle, sizeof handle);
    return bits_of(handle);
  }

  /// After a longjmp, nothing says which of that Wait's handles are still its calls'.
  [[gnu::noinline]] static void lose_calls(const ThreadState& thread) {
    rank_capture->locked([&](Recorder& /*recorder*/, Requests& requests) {
      for (std::size_t index = 0; index < thread.handles.size() / sizeof(MPI_Request); ++index) {
        const auto entry = requests.find(handle_in(thread, index), nullptr, thread.starts);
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

  std::span<const MPI_Request> variables_;
  std::int64_t entered_;
  std::int64_t enter_ns_ = monotonic_ns();
  std::int64_t exit_ns_ = 0;
  ThreadState* thread_ = nullptr;
  std::uint64_t number_ = 0;
  Account account_ = Account::point_to_point;
  bool any_logged_in_full_ = false;
};

/// `completed()` reads the real function's outputs, which are defined only if it succeeded.
template <class Real, class Find>
int watch(std::span<const MPI_Request> variables, Real real, Find completed) {
  if (rank_capture == nullptr) return real();
  const std::int64_t entered = quick_ticks();
  int code = MPI_SUCCESS;
  if (rank_capture->requests().any_started()) {
    Watch calls(variables, entered);
    code = real();
    if (code == MPI_SUCCESS) calls.settle(completed());
  } else {
    code = real();
    rank_capture->sum({Account::point_to_point, entered, quick_ticks(), false});
  }
  rank_capture->note_library_ran();
  return code;
}

int wait_one(const Interception& in, MPI_Request* request, MPI_Status* status) {
  return watch(
      handles(request, 1), [&] { return call_next(in, request, status); }, [] { return Completed{true}; });
}

int wait_all(const Interception& in, int count, MPI_Request* requests, MPI_Status* statuses) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, statuses); },
      [] { return Completed{true}; });
}

int wait_any(const Interception& in, int count, MPI_Request* requests, int* index, MPI_Status* status) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, index, status); },
      [&] { return one_of(index); });
}

int test_one(const Interception& in, MPI_Request* request, int* flag, MPI_Status* status) {
  return watch(
      handles(request, 1), [&] { return call_next(in, request, flag, status); },
      [&] { return Completed{*flag != 0}; });
}

int test_all(const Interception& in, int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, flag, statuses); },
      [&] { return Completed{*flag != 0}; });
}

int test_any(const Interception& in, int count, MPI_Request* requests, int* index, int* flag,
             MPI_Status* status) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, index, flag, status); },
      [&] { return *flag != 0 ? one_of(index) : Completed(); });
}

int wait_or_test_some(const Interception& in, int count, MPI_Request* requests, int* done, int* indices,
                      MPI_Status* statuses) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, done, indices, statuses); },
      [&] { return listed(indices, *done); });
}

int get_status(const Interception& in, MPI_Request request, int* flag, MPI_Status* status) {
  return watch(
      handles(&request, 1), [&] { return call_next(in, request, flag, status); },
      [&] { return Completed{*flag != 0}; });
}

int request_free(const Interception& in, MPI_Request* request) {
  if (rank_capture != nullptr && request != nullptr) {
    rank_capture->guarded([&] {
      rank_capture->locked(
          [&](Recorder& /*recorder*/, Requests& requests) { requests.remove_persistent(bits_of(*request)); });
    });
  }
  return watch(
      handles(request, 1), [&] { return call_next(in, request); }, [] { return Completed{true}; });
}

}  // namespace

std::span<const Hook> completion_hooks() {
  static const auto hooks = std::to_array<Hook>({
      {"MPI_Wait", wait_one},
      {"MPI_Waitall", wait_all},
      {"MPI_Waitany", wait_any},
      {"MPI_Waitsome", wait_or_test_some},
      {"MPI_Test", test_one},
      {"MPI_Testall", test_all},
      {"MPI_Testany", test_any},
      {"MPI_Testsome", wait_or_test_some},
      {"MPI_Request_get_status", get_status},
      {"MPI_Request_get_status_all", test_all},
      {"MPI_Request_get_status_any", test_any},
      {"MPI_Request_get_status_some", wait_or_test_some},
      {"MPI_Request_free", request_free},
  });
  return hooks;
}

}  // namespace a2av::capture
