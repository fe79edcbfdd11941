// The hooks that start persistent calls, and those that see a nonblocking or persistent call complete.

#include <mpi.h>

#include <algorithm>
#include <utility>

#include "capture/mpi/hooks.hpp"

namespace a2av::capture {
namespace {

struct Watched {
  int index;
  Requests::Claim claim;
};

std::span<const MPI_Request> handles(const MPI_Request* requests, int count) {
  return {requests, requests == nullptr ? 0 : static_cast<std::size_t>(std::max(count, 0))};
}

void log_completed(Recorder& recorder, const OpenCall& call) {
  if (!call.is_logged) return;
  if (!call.in_full) return recorder.tally(call.record, false);
  if (call.probed) recorder.state(call.probed->finish());
  // Another thread may have claimed it, and read its own clock, a moment before.
  const std::int64_t awaited_ns = std::clamp(call.awaited_ns, call.returned_ns, call.record.exit_ns);
  recorder.flight(call.returned_ns - call.record.enter_ns, awaited_ns - call.record.enter_ns);
  recorder.call(call.record);
}

/// The calls that one Wait or Test may complete. They are settled when it ends, by an exception too.
class Watch {
 public:
  explicit Watch(std::span<const MPI_Request> variables) : variables_(variables) {
    rank_capture->guarded([&] {
      rank_capture->locked([&](Recorder& /*recorder*/, Requests& requests) {
        for (std::size_t i = 0; i < variables.size(); ++i) {
          const auto claim = requests.claim(bits_of(variables[i]), &variables[i]);
          if (!claim) continue;
          watched_.push_back({static_cast<int>(i), *claim});
          OpenCall& call = (*claim)->second.call;
          if (call.awaited_ns == 0) call.awaited_ns = monotonic_ns();
          if (rest_class_) rest_class_ = call.in_full ? std::nullopt : std::optional(call.rest_class);
        }
      });
    });
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() {
    settle([](int) { return false; });
  }

  /// What the time counts as. None if it is part of a call that is recorded in full.
  [[nodiscard]] std::optional<RestClass> rest_class() const { return rest_class_; }

  /// A call is complete if MPI has freed its request, or if `completed(index)`.
  template <class Completed>
  void settle(Completed completed) {
    if (watched_.empty()) return;
    const std::int64_t exit_ns = monotonic_ns();
    bool any_in_full = false;
    rank_capture->guarded([&] {
      rank_capture->locked([&](Recorder& recorder, Requests& requests) {
        for (const auto& [index, claim] : watched_) {
          if (variables_[static_cast<std::size_t>(index)] != MPI_REQUEST_NULL && !completed(index)) {
            Requests::release(claim);
            continue;
          }
          OpenCall call = requests.complete(claim);
          call.record.exit_ns = std::max(exit_ns, call.returned_ns);
          any_in_full = any_in_full || call.in_full;
          log_completed(recorder, call);
        }
      });
      if (any_in_full) rank_capture->arm_prober(exit_ns);
    });
    watched_.clear();
  }

 private:
  std::span<const MPI_Request> variables_;
  std::vector<Watched> watched_;
  std::optional<RestClass> rest_class_ = RestClass::point_to_point;
};

/// `completed(index)` reads the real function's outputs, which are defined only if it succeeded. After a
/// longjmp the calls stay claimed, and the end of the log says that they are lost.
template <class Real, class Completed>
int watch(std::span<const MPI_Request> variables, Real real, Completed completed) {
  if (rank_capture == nullptr) return real();
  std::optional<Watch> calls;
  if (rank_capture->any_started()) calls.emplace(variables);
  const std::int64_t entered = quick_ticks();
  const int code = real();
  if (const auto rest_class = calls ? calls->rest_class() : RestClass::point_to_point)
    rank_capture->sum(*rest_class, std::nullopt, entered, quick_ticks());
  if (calls && code == MPI_SUCCESS) calls->settle(completed);
  rank_capture->note_library_ran();
  return code;
}

/// MPICH's Fortran bindings renumber indices only after the C function has returned, so these are from 0.
bool among(int index, int count, const int* indices) {
  return count != MPI_UNDEFINED && std::find(indices, indices + count, index) != indices + count;
}

int wait_one(const Interception& in, MPI_Request* request, MPI_Status* status) {
  return watch(
      handles(request, 1), [&] { return call_next(in, request, status); }, [](int) { return true; });
}

int wait_all(const Interception& in, int count, MPI_Request* requests, MPI_Status* statuses) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, statuses); },
      [](int) { return true; });
}

int wait_any(const Interception& in, int count, MPI_Request* requests, int* index, MPI_Status* status) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, index, status); },
      [&](int i) { return i == *index; });
}

int test_one(const Interception& in, MPI_Request* request, int* flag, MPI_Status* status) {
  return watch(
      handles(request, 1), [&] { return call_next(in, request, flag, status); },
      [&](int) { return *flag != 0; });
}

int test_all(const Interception& in, int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, flag, statuses); },
      [&](int) { return *flag != 0; });
}

int test_any(const Interception& in, int count, MPI_Request* requests, int* index, int* flag,
             MPI_Status* status) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, index, flag, status); },
      [&](int i) { return *flag != 0 && i == *index; });
}

int wait_or_test_some(const Interception& in, int count, MPI_Request* requests, int* done, int* indices,
                      MPI_Status* statuses) {
  return watch(
      handles(requests, count), [&] { return call_next(in, count, requests, done, indices, statuses); },
      [&](int i) { return among(i, *done, indices); });
}

int get_status(const Interception& in, MPI_Request request, int* flag, MPI_Status* status) {
  return watch(
      handles(&request, 1), [&] { return call_next(in, request, flag, status); },
      [&](int) { return *flag != 0; });
}

int request_free(const Interception& in, MPI_Request* request) {
  if (rank_capture != nullptr && (rank_capture->any_persistent() || rank_capture->any_summed()) &&
      request != nullptr) {
    rank_capture->guarded([&] {
      rank_capture->locked(
          [&](Recorder& /*recorder*/, Requests& requests) { requests.remove_persistent(bits_of(*request)); });
    });
  }
  return watch(
      handles(request, 1), [&] { return call_next(in, request); }, [](int) { return true; });
}

/// Only the first of the requests that are started together is probed.
std::optional<Probed> probe_persistent(MPI_Request request) {
  const std::int64_t began_ns = monotonic_ns();
  std::optional<Probed> probed;
  rank_capture->guarded([&] {
    std::shared_ptr<const Footprints> footprints;
    rank_capture->locked([&](Recorder& /*recorder*/, Requests& requests) {
      if (const OpenCall* call = requests.persistent(bits_of(request))) footprints = call->footprints;
    });
    if (!footprints) return;
    probed = rank_capture->prober().probe(bits_of(request), [&](Footprints& own) { own = *footprints; });
    rank_capture->prober().charge(began_ns, monotonic_ns() - began_ns);
  });
  return probed;
}

template <class Real>
int start_persistent(const Interception& in, std::span<const MPI_Request> variables, Real real) {
  if (rank_capture == nullptr || !rank_capture->any_persistent()) return real();
  const std::optional<Probed> probed =
      rank_capture->prober().armed() && !variables.empty() ? probe_persistent(variables[0]) : std::nullopt;
  const std::int64_t enter_ns = monotonic_ns();
  const int code = real();
  const std::int64_t returned_ns = monotonic_ns();
  if (code != MPI_SUCCESS) return code;
  rank_capture->guarded([&] {
    rank_capture->locked([&](Recorder& recorder, Requests& requests) {
      for (const MPI_Request& variable : variables) {
        OpenCall* next = requests.persistent(bits_of(variable));
        if (next == nullptr) continue;
        OpenCall call = *next;
        ++next->record.sequence;
        if (!rank_capture->admit(call.in_full)) continue;
        call.record.enter_ns = enter_ns;
        call.returned_ns = returned_ns;
        if (probed && &variable == variables.data()) call.probed = std::make_shared<Probed>(*probed);
        if (call.in_full) call.record.site = recorder.site(in.frame);
        requests.start(bits_of(variable), &variable, call);
      }
    });
  });
  return code;
}

/// The call's time goes to the first of the requests that are of the rest.
void sum_starts(std::span<const MPI_Request> variables, std::int64_t entered, std::int64_t left) {
  rank_capture->locked([&](Recorder& /*recorder*/, Requests& requests) {
    for (const MPI_Request& variable : variables) {
      const SummedRequest* summed = requests.summed(bits_of(variable));
      if (summed == nullptr) continue;
      rank_capture->sum_locked(summed->rest_class, summed->traffic, std::exchange(entered, left), left);
      // A Wait is point-to-point unless it finds a started call.
      if (summed->rest_class != RestClass::point_to_point &&
          requests.persistent(bits_of(variable)) == nullptr)
        requests.start(bits_of(variable), &variable, {.rest_class = summed->rest_class, .is_logged = false});
    }
  });
}

template <class Real>
int start_any(const Interception& in, std::span<const MPI_Request> variables, Real real) {
  if (rank_capture == nullptr || !rank_capture->any_summed()) return start_persistent(in, variables, real);
  const std::int64_t entered = quick_ticks();
  const int code = start_persistent(in, variables, real);
  const std::int64_t left = quick_ticks();
  if (code == MPI_SUCCESS) rank_capture->guarded([&] { sum_starts(variables, entered, left); });
  return code;
}

int start_one(const Interception& in, MPI_Request* request) {
  return start_any(in, handles(request, 1), [&] { return call_next(in, request); });
}

int start_all(const Interception& in, int count, MPI_Request* requests) {
  return start_any(in, handles(requests, count), [&] { return call_next(in, count, requests); });
}

}  // namespace

std::span<const Hook> request_hooks() {
  static const auto hooks = std::to_array<Hook>({
      {"MPI_Start", start_one},
      {"MPI_Startall", start_all},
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
