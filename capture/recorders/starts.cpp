// The hooks that start persistent requests. Open MPI gives a request another handle if the library still
// holds its last message, so each is looked up before the call.

#include <mpi.h>

#include "capture/recorders/hooks.hpp"

namespace a2av::capture {
namespace {

struct Starting {
  const MPI_Request* variable;
  std::uint64_t handle;  ///< before the call
  std::shared_ptr<PersistentRequest> request;
};

/// Only the first of the requests that are started together is probed.
std::optional<Probed> probe_persistent(const Starting& first) {
  const std::int64_t began_ns = monotonic_ns();
  const auto probed = rank_capture->prober().probe(began_ns, first.handle,
                                                   [&](Footprints& own) { own = first.request->footprints; });
  rank_capture->prober().charge(began_ns, monotonic_ns() - began_ns);
  return probed;
}

struct Start {
  const Interception& call;
  std::optional<Probed> probed{};
  std::int64_t enter_ns = 0;
  std::int64_t returned_ns = 0;
};

void note_start(const Starting& starting, Start& start, Recorder& recorder, Requests& requests) {
  const std::uint64_t handle = bits_of(*starting.variable);
  if (handle != starting.handle) {
    requests.remove_persistent(starting.handle, starting.request.get());
    requests.add_persistent(handle, starting.request);
  }
  if (Timeline* timeline = rank_capture->timeline()) timeline->start(starting.request->parts, handle);
  for (Part& part : starting.request->parts)
    part.number += part.kind.action == Action::collective || part.kind.action == Action::call ? 1 : 0;
  // A Wait is point-to-point unless it finds a started call.
  if (starting.request->next.account == rank_log::Account::point_to_point) return;
  OpenCall call = starting.request->next;
  ++starting.request->next.record.sequence;
  call.is_logged = call.is_logged && rank_capture->admit(call.in_full());
  call.record.enter_ns = start.enter_ns;
  call.returned_ns = start.returned_ns;
  if (start.probed) call.probed = std::make_shared<Probed>(*std::exchange(start.probed, std::nullopt));
  if (call.is_logged && call.in_full()) call.record.site = recorder.site(start.call);
  requests.start(handle, starting.variable, call);
}

/// The call's time goes to the highest account among its requests.
template <class Real>
int start_any(const Interception& in, std::span<const MPI_Request> variables, Real real) {
  if (!is_summing()) return real();
  std::vector<Starting> known;
  Stay stay{&in, rank_log::Account::point_to_point, quick_ticks()};
  Start start{in};
  rank_capture->guarded([&] {
    rank_capture->locked([&](Recorder& /*recorder*/, Requests& requests) {
      for (const MPI_Request& variable : variables) {
        auto request = requests.persistent(bits_of(variable));
        if (!request) continue;
        stay.account = std::max(stay.account, request->next.account);
        known.push_back({&variable, bits_of(variable), std::move(request)});
      }
    });
    if (!known.empty() && known[0].request->next.in_full() && rank_capture->prober().armed())
      start.probed = probe_persistent(known[0]);
  });
  const bool may_be_logged = stay.account != rank_log::Account::point_to_point;
  if (may_be_logged) start.enter_ns = monotonic_ns();
  const int code = real();
  if (may_be_logged) start.returned_ns = monotonic_ns();
  if (code != MPI_SUCCESS) return code;
  stay.left = quick_ticks();
  stay.acts = may_be_logged ||
              std::ranges::any_of(known, [](const Starting& each) { return !each.request->traffic.empty(); });
  rank_capture->guarded_and_locked([&](Recorder& recorder, Requests& requests) {
    rank_capture->sum_locked(stay);
    for (const Starting& starting : known) {
      rank_capture->sum_locked(starting.request->traffic);
      note_start(starting, start, recorder, requests);
    }
  });
  return code;
}

int start_one(const Interception& in, MPI_Request* request) {
  return start_any(in, handles(request, 1), [&] { return call_next(in, request); });
}

int start_all(const Interception& in, int count, MPI_Request* requests) {
  return start_any(in, handles(requests, count), [&] { return call_next(in, count, requests); });
}

}  // namespace

std::span<const Hook> start_hooks() {
  static const auto hooks = std::to_array<Hook>({{"MPI_Start", start_one}, {"MPI_Startall", start_all}});
  return hooks;
}

}  // namespace a2av::capture
