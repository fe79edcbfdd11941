#pragma once

// Makes a call of the all-to-all family, and records it. Start reading at `observe`, which is last.

#include <sys/resource.h>

#include <tuple>

#include "capture/recorders/communicators.hpp"
#include "capture/recorders/hooks.hpp"
#include "capture/recorders/neighbor_side.hpp"

namespace a2av::capture {

/// The lengths of a call's arrays.
struct Entries {
  std::size_t send = 0;
  std::size_t receive = 0;
};

template <class Side>
struct Arguments {
  Form form;
  Side send;
  Side receive;
  MPI_Comm comm{};
  const MPI_Request* request = nullptr;

  // What is found out before the call.
  CommunicatorState* state = nullptr;
  Entries entries{};
  std::unique_ptr<CallTraffic> traffic{};           ///< if it is only tallied
  std::vector<std::shared_ptr<const void>> held{};  ///< what another thread could free meanwhile
};

template <class Side>
constexpr bool is_of_neighbors = requires(Side side) {
  side.list;
};

inline bool is_in_full(Form form) {
  return (form.collective == Collective::alltoallv && !form.neighbor) || rank_capture->settings().collectives;
}
inline bool can_be_sampled(Form form) { return is_in_full(form) && form.mode != Mode::persistent; }

/// A call that is only tallied is part of the rest.
template <class Side>
[[gnu::noinline]] void describe_tallied(Arguments<Side>& call) {
  CommunicatorState& state = *call.state;
  const Side& side = call.form.in_place ? call.receive : call.send;
  CallTraffic& traffic = *(call.traffic = std::make_unique<CallTraffic>());
  if (call.form.collective == Collective::alltoall && !call.form.neighbor && state.members->remote.empty()) {
    traffic.add_collective(RestFunction::alltoall, state,
                           state.members->own == 0 ? std::optional(side.bytes_to(0)) : std::nullopt,
                           call.form.mode);
  } else {
    const auto peer_at = [&](NeighborList Topology::*list, std::size_t entry) {
      return call.form.neighbor ? (*state.topology.*list).ranks[entry] : static_cast<int>(entry);
    };
    for (std::size_t entry = 0; entry < call.entries.receive; ++entry) {
      if (const int peer = peer_at(&Topology::sources, entry);
          peer != MPI_PROC_NULL && call.receive.bytes_to(entry) > 0)
        traffic.add_receive(state, peer, collective_tag);
    }
    for (std::size_t entry = 0; entry < call.entries.send; ++entry) {
      const int peer = peer_at(&Topology::destinations, entry);
      if (const Bytes bytes = peer == MPI_PROC_NULL ? 0 : side.bytes_to(entry); bytes > 0)
        traffic.add_send(RestFunction::collective_send, state, peer, collective_tag, bytes);
    }
  }
  if (call.form.on_device) traffic.mark_on_device();
}

/// Asks MPI about the call's handles. Returns false if MPI is sure to refuse it.
template <class Side>
bool look_up(Arguments<Side>& call, std::int64_t now) {
  if ((call.state = state_of(call.comm)) == nullptr) return false;
  const bool holds = rank_capture->has_threads();
  if (holds) call.held.push_back(call.state->self);
  call.entries = {call.state->members->peers(), call.state->members->peers()};
  if constexpr (is_of_neighbors<Side>) {
    const Topology* topology = topology_in(*call.state, call.comm);
    if (topology == nullptr) return false;
    call.send.list = &topology->destinations;
    call.receive.list = &topology->sources;
    call.entries = {call.send.list->ranks.size(), call.receive.list->ranks.size()};
  }
  const auto find = [&](MPI_Datatype handle) {
    KnownType* type = learn_type(handle);
    if (holds && type != nullptr && call.held.back().get() != type) call.held.push_back(type->self.lock());
    return type;
  };
  const auto look_into = [&](Side& side, std::size_t entries) {
    if (entries > 0 && !side.has_arrays()) return false;
    call.form.on_device = rank_capture->check_device(side.buffer, now) || call.form.on_device;
    return !is_in_full(call.form) || side.find_types(entries, find);
  };
  if (!look_into(call.receive, call.entries.receive) ||
      !(call.form.in_place || look_into(call.send, call.entries.send)))
    return false;
  if (!is_in_full(call.form)) describe_tallied(call);
  return true;
}

[[gnu::noinline]] inline long page_faults() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt;
}

/// What is measured around a sample of the calls.
struct Sample {
  std::optional<Probed> probed;
  long faults_before = -1;
  std::int64_t counting_ns = 0;
  std::optional<State> found;
};

/// A probe of managed memory would move its pages to the host.
template <class Side>
void add_footprints(const Arguments<Side>& call, Footprints& footprints) {
  if (call.form.on_device) return;
  if (!call.form.in_place) add_footprint(call.send, call.entries.send, footprints.send);
  add_footprint(call.receive, call.entries.receive, footprints.receive);
}

template <class Side>
std::optional<Probed> probe(const Interception& interception, const Arguments<Side>& call,
                            std::int64_t now_ns) {
  const std::size_t sends = call.form.in_place ? 0 : call.entries.send;
  const std::size_t receives = call.entries.receive;
  std::uint64_t kind = bits_of(interception.caller.stack) ^ bits_of(interception.caller.resume) << 16;
  for (std::size_t i = 0; i < std::max(sends, receives); ++i) {
    kind = (kind + (i < sends ? call.send.message(i).bytes() : 0)) * 0x9E3779B97F4A7C15;
    kind = (kind ^ kind >> 32) + (i < receives ? call.receive.message(i).bytes() : 0);
  }
  const auto describe = [&](Footprints& footprints) { add_footprints(call, footprints); };
  return rank_capture->prober().probe(now_ns, kind, std::cref(describe));
}

/// Returns the time at which the call then begins.
template <class Side>
[[gnu::noinline]] std::int64_t begin_sample(const Interception& interception, const Arguments<Side>& call,
                                            std::int64_t now_ns, Sample& sample) {
  if (rank_capture->prober().armed()) {
    rank_capture->guarded([&] { sample.probed = probe(interception, call, now_ns); });
    const std::int64_t began_ns = std::exchange(now_ns, monotonic_ns());
    rank_capture->prober().charge(now_ns, now_ns - began_ns);
  }
  // Page faults show how much of the receive buffer was freshly mapped, which can triple a call's time.
  if (call.form.mode != Mode::blocking || !(sample.probed || rank_capture->may_count_faults(now_ns)))
    return now_ns;
  sample.faults_before = page_faults();
  const std::int64_t counted_ns = monotonic_ns();
  sample.counting_ns = counted_ns - now_ns;
  return counted_ns;
}

/// What the addresses of a call's buffers say.
struct Addresses {
  bool send_moved = false;
  bool receive_moved = false;
  bool sent_last = false;
};

[[gnu::noinline]] inline void end_sample(Sample& sample, Addresses addresses, rank_log::CallRecord& record) {
  if (sample.faults_before >= 0) {
    record.page_faults = static_cast<std::uint32_t>(page_faults() - sample.faults_before);
    rank_capture->charge_fault_count(record.exit_ns, 2 * sample.counting_ns, record.page_faults);
  }
  if (!sample.probed) return;
  sample.probed->send.found.moved = addresses.send_moved;
  sample.probed->send.found.resent = addresses.sent_last && sample.probed->too_soon_to_write;
  sample.probed->receive.found.moved = addresses.receive_moved;
  if (record.form.mode != Mode::blocking) return;
  sample.found = sample.probed->finish();
  rank_capture->prober().charge(record.exit_ns, monotonic_ns() - record.exit_ns);
}

inline Part part_of(const rank_log::CallRecord& record) {
  return {.kind = {Action::call}, .subject = record.channel, .number = record.sequence};
}

/// A call that goes on until a Wait or Test. A persistent one has yet to be started.
template <class Side>
[[gnu::noinline]] void keep_open(Requests& requests, const Arguments<Side>& call,
                                 const rank_log::CallRecord& record, const Sample* sample) {
  OpenCall open{record, rank_log::Account::all_to_all, true, record.exit_ns};
  if (sample != nullptr && sample->probed) open.probed = std::make_shared<Probed>(*sample->probed);
  if (call.form.mode == Mode::nonblocking) return requests.start(bits_of(*call.request), call.request, open);
  auto request = std::make_shared<PersistentRequest>(PersistentRequest{open});
  request->parts = {part_of(record)};
  add_footprints(call, request->footprints);
  requests.add_persistent(bits_of(*call.request), std::move(request));
}

inline std::uint32_t channel_of(CommunicatorState& state, Recorder& recorder) {
  if (!state.channel)
    state.channel = recorder.communicator(state.lineage, state.members->local, state.members->remote);
  return *state.channel;
}

template <class Side>
void record_in_full(const Interception& interception, const Arguments<Side>& call,
                    rank_log::CallRecord& record, const Stay& stay, Sample* sample) {
  const bool in_place = call.form.in_place;
  Prober& prober = rank_capture->prober();
  const Addresses addresses{!in_place && prober.note_buffer(call.send.buffer),
                            prober.note_buffer(call.receive.buffer),
                            prober.note_sent(in_place ? nullptr : call.send.buffer)};
  if (sample != nullptr) end_sample(*sample, addresses, record);
  CommunicatorState& state = *call.state;
  const Members& members = *state.members;

  rank_capture->locked([&](Recorder& recorder, Requests& requests) {
    if (members.foreign) [[unlikely]]
      return rank_capture->leave_out_foreign();
    rank_capture->sum_locked(stay);
    const bool persistent = call.form.mode == Mode::persistent;
    if (!persistent) {
      record.sequence = state.calls++;  // counted while paused too, so that the members stay in step
      if (!rank_capture->admit(true)) [[unlikely]]
        return;
      // A trace keeps one site per call, its first rank's.
      if (members.own == 0) record.site = recorder.site(interception);
    }
    record.channel = channel_of(state, recorder);
    if (persistent) record.channel = recorder.request(record.channel, state.requests++);
    add_to_timeline(call.form.mode, std::array{part_of(record)}, call.request);
    const auto log_side = [&](const Side& side, std::size_t peers) {
      const std::uint32_t row = side.row(recorder, peers);
      if (side.described()) [[likely]]
        return std::pair(row, side.layout(recorder, peers, row));
      rank_capture->leave_out_datatype();
      return std::pair(row, std::uint32_t{0});
    };
    const auto received = log_side(call.receive, call.entries.receive);
    std::tie(record.receive_row, record.receive_layout) = received;
    std::tie(record.send_row, record.send_layout) =
        in_place ? received : log_side(call.send, call.entries.send);
    if (call.form.mode != Mode::blocking) return keep_open(requests, call, record, sample);
    if (sample != nullptr && sample->found) recorder.state(*sample->found);
    recorder.call(record);
  });
}

/// A blocking MPI_Alltoall is numbered, so that the join can tell its waiting from its transfer.
[[gnu::noinline]] inline void record_tally(rank_log::CallRecord& record, const Stay& stay,
                                           CommunicatorState& state, CallTraffic& traffic,
                                           const MPI_Request* request) {
  const Form form = record.form;
  const bool numbered = form.collective == Collective::alltoall && form.mode == Mode::blocking &&
                        !form.neighbor && !state.members->foreign;
  rank_capture->locked([&](Recorder& recorder, Requests& requests) {
    if (numbered) record.sequence = state.tallied++;
    const bool admitted = form.mode == Mode::persistent || rank_capture->admit(false);
    sum_with_request(requests, stay, form.mode, traffic, request,
                     {record, stay.account, admitted, record.exit_ns});
    if (!admitted || form.mode != Mode::blocking) return;
    if (numbered) record.channel = channel_of(state, recorder);
    recorder.tally(record, numbered);
  });
}

/// `entered` is in ticks.
template <class Side, class Real>
int make_and_record(const Interception& interception, Arguments<Side>& call, Real real, std::int64_t entered,
                    std::int64_t enter_ns, Sample* sample) {
  const int code = real();
  const std::int64_t exit_ns = monotonic_ns();
  if (code != MPI_SUCCESS) [[unlikely]]
    return code;

  rank_log::CallRecord record{.form = call.form, .enter_ns = enter_ns, .exit_ns = exit_ns};
  const bool in_full = is_in_full(call.form);
  const Stay stay{&interception, in_full ? rank_log::Account::all_to_all : rank_log::Account::collectives,
                  entered, quick_ticks()};
  rank_capture->guarded([&] {
    if (in_full) return record_in_full(interception, call, record, stay, sample);
    record_tally(record, stay, *call.state, *call.traffic, call.request);
  });
  if (can_be_sampled(call.form)) {
    rank_capture->arm_prober(exit_ns);
  } else {
    rank_capture->note_library_ran(call.traffic ? call.traffic->counted.all() : std::span<Counted>());
  }
  return code;
}

/// Apart, so that the other calls do not pay for a `Sample`.
template <class Side, class Real>
[[gnu::noinline]] int observe_sample(const Interception& interception, Arguments<Side>& call, Real real,
                                     std::int64_t now_ns) {
  Sample sample;
  const std::int64_t enter_ns = begin_sample(interception, call, now_ns, sample);
  return make_and_record(interception, call, real, quick_ticks(), enter_ns, &sample);
}

template <class Side, class Real>
int observe(const Interception& interception, Arguments<Side> call, Real real) {
  if (rank_capture == nullptr || !rank_capture->logging()) [[unlikely]]
    return real();
  const std::int64_t entered = quick_ticks();
  bool known = false;
  rank_capture->guarded([&] { known = look_up(call, entered); });
  if (!known) [[unlikely]]
    return real();
  const std::int64_t now_ns = monotonic_ns();
  if (can_be_sampled(call.form) &&
      (rank_capture->prober().armed() ||
       (call.form.mode == Mode::blocking && rank_capture->may_count_faults(now_ns)))) [[unlikely]]
    return observe_sample(interception, call, real, now_ns);
  return make_and_record(interception, call, real, entered, now_ns, nullptr);
}

}  // namespace a2av::capture
