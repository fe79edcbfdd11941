// The hooks of the all-to-all family: three collectives, three modes and two widths of count.

#include <sys/resource.h>

#include <tuple>

#include "capture/mpi/communicators.hpp"
#include "capture/mpi/hooks.hpp"
#include "capture/mpi/sides.hpp"

namespace a2av::capture {
namespace {

template <class Side>
struct Arguments {
  Form form;
  Side send;
  Side receive;
  MPI_Comm comm{};
  const MPI_Request* request = nullptr;
};

[[gnu::noinline]] long page_faults() {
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

/// The arguments may be wrong, so only handles that an earlier call has shown to be valid are looked into.
template <class Side>
std::optional<Probed> probe(const Interception& interception, Arguments<Side> call) {
  const CommunicatorState* state = recall_state(call.comm);
  const std::size_t peers = state == nullptr ? 0 : state->members->peers();
  const auto is_known = [&](Side& side) {
    return peers > 0 && side.has_arrays() && side.find_types(peers, recall_type);
  };
  const bool sends = !call.form.in_place && is_known(call.send);
  const bool receives = is_known(call.receive);
  std::uint64_t kind = bits_of(interception.caller.stack) ^ bits_of(interception.caller.resume) << 16;
  for (std::size_t peer = 0; peer < peers; ++peer) {
    kind = (kind + (sends ? call.send.message(peer).bytes() : 0)) * 0x9E3779B97F4A7C15;
    kind = (kind ^ kind >> 32) + (receives ? call.receive.message(peer).bytes() : 0);
  }
  const auto describe = [&](Footprints& footprints) {
    if (sends) add_footprint(call.send, peers, footprints.send);
    if (receives) add_footprint(call.receive, peers, footprints.receive);
  };
  return rank_capture->prober().probe(kind, std::cref(describe));
}

/// Returns the time at which the call then begins.
template <class Side>
[[gnu::noinline]] std::int64_t begin_sample(const Interception& interception, const Arguments<Side>& call,
                                            std::int64_t now_ns, Sample& sample) {
  if (rank_capture->prober().armed()) {
    rank_capture->guarded([&] { sample.probed = probe(interception, call); });
    const std::int64_t began_ns = std::exchange(now_ns, rank_capture->now_ns());
    rank_capture->prober().charge(now_ns, now_ns - began_ns);
  }
  // Page faults show how much of the receive buffer was freshly mapped, which can triple a call's time.
  if (call.form.mode != Mode::blocking || !(sample.probed || rank_capture->may_count_faults(now_ns)))
    return now_ns;
  sample.faults_before = page_faults();
  const std::int64_t counted_ns = rank_capture->now_ns();
  sample.counting_ns = counted_ns - now_ns;
  return counted_ns;
}

[[gnu::noinline]] void end_sample(Sample& sample, bool send_moved, bool receive_moved,
                                  rank_log::CallRecord& record) {
  if (sample.faults_before >= 0) {
    record.page_faults = static_cast<std::uint32_t>(page_faults() - sample.faults_before);
    rank_capture->charge_fault_count(record.exit_ns, 2 * sample.counting_ns, record.page_faults);
  }
  if (!sample.probed) return;
  sample.probed->send.found.moved = send_moved;
  sample.probed->receive.found.moved = receive_moved;
  if (record.form.mode != Mode::blocking) return;
  sample.found = sample.probed->finish();
  rank_capture->prober().charge(record.exit_ns, rank_capture->now_ns() - record.exit_ns);
}

/// A call that goes on until a Wait or Test. A persistent one has yet to be started.
[[gnu::noinline]] void keep_open(Requests& requests, const MPI_Request* request, OpenCall call) {
  call.returned_ns = call.record.exit_ns;
  if (call.record.form.mode == Mode::persistent) return requests.add_persistent(bits_of(*request), call);
  requests.start(bits_of(*request), request, call);
}

template <class Side>
[[gnu::noinline]] OpenCall open_call(const Arguments<Side>& call, std::size_t peers,
                                     const rank_log::CallRecord& record, const Sample* sample) {
  OpenCall open{record, true};
  if (sample != nullptr && sample->probed) open.probed = std::make_shared<Probed>(*sample->probed);
  if (call.form.mode != Mode::persistent) return open;
  auto footprints = std::make_shared<Footprints>();
  if (!call.form.in_place) add_footprint(call.send, peers, footprints->send);
  add_footprint(call.receive, peers, footprints->receive);
  open.footprints = std::move(footprints);
  return open;
}

std::uint32_t channel_of(CommunicatorState& state, Recorder& recorder) {
  if (!state.channel)
    state.channel = recorder.communicator(state.lineage, state.members->local, state.members->remote);
  return *state.channel;
}

template <class Side>
void record_in_full(const Interception& interception, Arguments<Side> call, rank_log::CallRecord& record,
                    Sample* sample) {
  const bool in_place = call.form.in_place;
  const bool send_moved = !in_place && rank_capture->prober().note_buffer(call.send.buffer);
  const bool receive_moved = rank_capture->prober().note_buffer(call.receive.buffer);
  if (sample != nullptr) end_sample(*sample, send_moved, receive_moved, record);
  CommunicatorState& state = state_of(call.comm);
  const Members& members = *state.members;
  const std::size_t peers = members.peers();
  call.receive.find_types(peers, learn_type);
  if (!in_place) call.send.find_types(peers, learn_type);

  rank_capture->locked([&](Recorder& recorder, Requests& requests) {
    if (members.foreign) [[unlikely]]
      return rank_capture->leave_out_foreign();
    const bool persistent = call.form.mode == Mode::persistent;
    if (!persistent) {
      record.sequence = state.calls++;  // counted while paused too, so that the members stay in step
      if (!rank_capture->admit(true)) [[unlikely]]
        return;
      // A trace keeps one site per call, its first rank's.
      if (members.leads) record.site = recorder.site(interception.frame);
    }
    record.channel = channel_of(state, recorder);
    if (persistent) record.channel = recorder.request(record.channel, state.requests++);
    const auto log_side = [&](const Side& side) {
      const std::uint32_t row = side.row(recorder, peers);
      if (side.described()) [[likely]]
        return std::pair(row, side.layout(recorder, peers, row));
      rank_capture->leave_out_datatype();
      return std::pair(row, std::uint32_t{0});
    };
    const auto received = log_side(call.receive);
    std::tie(record.receive_row, record.receive_layout) = received;
    std::tie(record.send_row, record.send_layout) = in_place ? received : log_side(call.send);
    if (call.form.mode != Mode::blocking)
      return keep_open(requests, call.request, open_call(call, peers, record, sample));
    if (sample != nullptr && sample->found) recorder.state(*sample->found);
    recorder.call(record);
  });
}

/// A blocking MPI_Alltoall is numbered, so that the join can tell its waiting from its transfer.
[[gnu::noinline]] void record_tally(rank_log::CallRecord& record, MPI_Comm comm, const MPI_Request* request) {
  const Form form = record.form;
  CommunicatorState* state =
      form.collective == Collective::alltoall && form.mode == Mode::blocking ? &state_of(comm) : nullptr;
  const bool numbered = state != nullptr && !state->members->foreign;
  rank_capture->locked([&](Recorder& recorder, Requests& requests) {
    if (numbered) record.sequence = state->tallied++;
    if (form.mode != Mode::persistent && !rank_capture->admit(false)) return;
    if (form.mode != Mode::blocking) return keep_open(requests, request, {record});
    if (numbered) record.channel = channel_of(*state, recorder);
    recorder.tally(record, numbered);
  });
}

/// The arguments after the communicator give the mode: none, a request, or an info and a request.
template <class Count, class Side, class... Tail>
Arguments<Side> arguments_of(Collective collective, Side send, Side receive, MPI_Comm comm, Tail... tail) {
  const Form form{collective, static_cast<Mode>(sizeof...(Tail)),
                  send.buffer == MPI_IN_PLACE,  // NOLINT(*-int-to-ptr)
                  sizeof(Count) > sizeof(int)};
  return {form, std::move(send), std::move(receive), comm,
          std::get<sizeof...(Tail)>(std::tuple(nullptr, tail...))};
}

bool is_in_full(Form form) {
  return form.collective == Collective::alltoallv || rank_capture->settings().collectives;
}
bool can_be_sampled(Form form) { return is_in_full(form) && form.mode != Mode::persistent; }

template <class Side, class Real>
int make_and_record(const Interception& interception, const Arguments<Side>& call, Real real,
                    std::int64_t enter_ns, Sample* sample) {
  const int code = real();
  const std::int64_t exit_ns = rank_capture->now_ns();
  if (code != MPI_SUCCESS) [[unlikely]]
    return code;

  rank_log::CallRecord record{.form = call.form, .enter_ns = enter_ns, .exit_ns = exit_ns};
  rank_capture->guarded([&] {
    if (!is_in_full(call.form)) return record_tally(record, call.comm, call.request);
    record_in_full(interception, call, record, sample);
  });
  if (can_be_sampled(call.form)) {
    rank_capture->arm_prober(exit_ns);
  } else {
    rank_capture->note_library_ran();
  }
  return code;
}

/// Apart, so that the other calls do not pay for a `Sample`.
template <class Side, class Real>
[[gnu::noinline]] int observe_sample(const Interception& interception, Arguments<Side> call, Real real,
                                     std::int64_t now_ns) {
  Sample sample;
  return make_and_record(interception, call, real, begin_sample(interception, call, now_ns, sample), &sample);
}

template <class Side, class Real>
int observe(const Interception& interception, const Arguments<Side>& call, Real real) {
  if (rank_capture == nullptr || !rank_capture->logging()) [[unlikely]]
    return real();
  const std::int64_t now_ns = rank_capture->now_ns();
  if (can_be_sampled(call.form) &&
      (rank_capture->prober().armed() ||
       (call.form.mode == Mode::blocking && rank_capture->may_count_faults(now_ns)))) [[unlikely]]
    return observe_sample(interception, call, real, now_ns);
  return make_and_record(interception, call, real, now_ns, nullptr);
}

template <class Count>
using OffsetOf = std::conditional_t<std::is_same_v<Count, int>, int, MPI_Aint>;

template <class Count, class... Tail>
int alltoallv(const Interception& interception, const void* send, const Count* send_counts,
              const OffsetOf<Count>* send_offsets, MPI_Datatype send_type, void* receive,
              const Count* receive_counts, const OffsetOf<Count>* receive_offsets, MPI_Datatype receive_type,
              MPI_Comm comm, Tail... tail) {
  using Side = VectorSide<Count, OffsetOf<Count>>;
  return observe(
      interception,
      arguments_of<Count>(Collective::alltoallv, Side{send, send_counts, send_offsets, send_type},
                          Side{receive, receive_counts, receive_offsets, receive_type}, comm, tail...),
      [=, &interception] {
        return call_next(interception, send, send_counts, send_offsets, send_type, receive, receive_counts,
                         receive_offsets, receive_type, comm, tail...);
      });
}

template <class Count, class... Tail>
int alltoall(const Interception& interception, const void* send, Count send_count, MPI_Datatype send_type,
             void* receive, Count receive_count, MPI_Datatype receive_type, MPI_Comm comm, Tail... tail) {
  using Side = UniformSide<Count>;
  return observe(interception,
                 arguments_of<Count>(Collective::alltoall, Side{send, send_count, send_type},
                                     Side{receive, receive_count, receive_type}, comm, tail...),
                 [=, &interception] {
                   return call_next(interception, send, send_count, send_type, receive, receive_count,
                                    receive_type, comm, tail...);
                 });
}

template <class Count, class... Tail>
int alltoallw(const Interception& interception, const void* send, const Count* send_counts,
              const OffsetOf<Count>* send_offsets, const MPI_Datatype* send_types, void* receive,
              const Count* receive_counts, const OffsetOf<Count>* receive_offsets,
              const MPI_Datatype* receive_types, MPI_Comm comm, Tail... tail) {
  using Side = TypedSide<Count, OffsetOf<Count>>;
  return observe(
      interception,
      arguments_of<Count>(Collective::alltoallw, Side{send, send_counts, send_offsets, send_types},
                          Side{receive, receive_counts, receive_offsets, receive_types}, comm, tail...),
      [=, &interception] {
        return call_next(interception, send, send_counts, send_offsets, send_types, receive, receive_counts,
                         receive_offsets, receive_types, comm, tail...);
      });
}

/// The commonest call is compiled as one function.
template <class... Args>
[[gnu::flatten, gnu::hot]] int plain_alltoallv(const Interception& interception, Args... args) {
  return alltoallv<int>(interception, args...);
}

}  // namespace

std::span<const Hook> collective_hooks() {
  using Request = MPI_Request*;
  static const auto hooks = std::to_array<Hook>({
      {"MPI_Alltoallv", plain_alltoallv<const void*, const int*, const int*, MPI_Datatype, void*, const int*,
                                        const int*, MPI_Datatype, MPI_Comm>},
      {"MPI_Alltoallv_c", alltoallv<MPI_Count>},
      {"MPI_Ialltoallv", alltoallv<int, Request>},
      {"MPI_Ialltoallv_c", alltoallv<MPI_Count, Request>},
      {"MPI_Alltoallv_init", alltoallv<int, MPI_Info, Request>},
      {"MPIX_Alltoallv_init", alltoallv<int, MPI_Info, Request>},
      {"MPI_Alltoallv_init_c", alltoallv<MPI_Count, MPI_Info, Request>},
      {"MPI_Alltoall", alltoall<int>},
      {"MPI_Alltoall_c", alltoall<MPI_Count>},
      {"MPI_Ialltoall", alltoall<int, Request>},
      {"MPI_Ialltoall_c", alltoall<MPI_Count, Request>},
      {"MPI_Alltoall_init", alltoall<int, MPI_Info, Request>},
      {"MPIX_Alltoall_init", alltoall<int, MPI_Info, Request>},
      {"MPI_Alltoall_init_c", alltoall<MPI_Count, MPI_Info, Request>},
      {"MPI_Alltoallw", alltoallw<int>},
      {"MPI_Alltoallw_c", alltoallw<MPI_Count>},
      {"MPI_Ialltoallw", alltoallw<int, Request>},
      {"MPI_Ialltoallw_c", alltoallw<MPI_Count, Request>},
      {"MPI_Alltoallw_init", alltoallw<int, MPI_Info, Request>},
      {"MPIX_Alltoallw_init", alltoallw<int, MPI_Info, Request>},
      {"MPI_Alltoallw_init_c", alltoallw<MPI_Count, MPI_Info, Request>},
  });
  return hooks;
}

}  // namespace a2av::capture
