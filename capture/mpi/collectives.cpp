// The hooks of the all-to-all family: three collectives, three modes and two widths of count.

#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "capture/mpi/communicators.hpp"
#include "capture/mpi/hooks.hpp"

namespace a2av::capture {
namespace {

[[gnu::noinline]] long page_faults() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt;
}

std::uint64_t size_of(MPI_Datatype type) {
  MPI_Count size = 0;
  PMPI_Type_size_x(type, &size);
  return static_cast<std::uint64_t>(size);
}

// One direction of a call. `measure` asks MPI for sizes, and `row` runs under the lock. A datatype is
// looked at only if it is used: MPICH accepts any handle beside a count of 0.

template <class Count>
struct VectorSide {
  const Count* counts = nullptr;
  MPI_Datatype type{};
  std::uint64_t element_bytes = 0;

  void measure(std::size_t peers) {
    const bool empty = counts[0] == 0 && std::memcmp(counts, counts + 1, (peers - 1) * sizeof(Count)) == 0;
    element_bytes = empty ? 0 : size_of(type);
  }
  std::uint32_t row(Recorder& recorder, std::size_t peers) const {
    return recorder.row(std::span(counts, peers), element_bytes);
  }
};

template <class Count>
struct UniformSide {
  Count count = 0;
  MPI_Datatype type{};
  std::uint64_t bytes = 0;

  void measure(std::size_t /*peers*/) {
    bytes = count == 0 ? 0 : static_cast<std::uint64_t>(count) * size_of(type);
  }
  std::uint32_t row(Recorder& recorder, std::size_t peers) const {
    return recorder.uniform_row(peers, bytes);
  }
};

template <class Count>
struct TypedSide {
  const Count* counts = nullptr;
  const MPI_Datatype* types = nullptr;
  std::vector<long> bytes{};

  void measure(std::size_t peers) {
    bytes.resize(peers);
    for (std::size_t peer = 0; peer < peers; ++peer) {
      if (counts[peer] != 0) bytes[peer] = counts[peer] * static_cast<long>(size_of(types[peer]));
    }
  }
  std::uint32_t row(Recorder& recorder, std::size_t /*peers*/) const {
    return recorder.row(std::span(bytes), 1);
  }
};

/// Files a call under its mode: a blocking one is over, the others go on until a Wait or Test.
void file_call(Recorder& recorder, Requests& requests, const OpenCall& call, const MPI_Request* request) {
  switch (call.record.form.mode) {
    case Mode::blocking: return log_call(recorder, call);
    case Mode::nonblocking: return requests.start(bits_of(*request), request, call);
    case Mode::persistent: return requests.add_persistent(bits_of(*request), call);
  }
}

template <class Side>
void record_in_full(const Interception& interception, OpenCall& call, Side send, Side receive, MPI_Comm comm,
                    const MPI_Request* request) {
  rank_log::CallRecord& record = call.record;
  CommunicatorState& state = state_of(comm);
  const Members& members = *state.members;
  const std::size_t peers = members.peers();
  receive.measure(peers);
  if (!record.form.in_place) send.measure(peers);

  rank_capture->locked([&](Recorder& recorder, Requests& requests) {
    if (members.foreign) [[unlikely]]
      return rank_capture->leave_out_foreign();
    const bool persistent = record.form.mode == Mode::persistent;
    if (!persistent) {
      record.sequence = state.calls++;  // counted while paused too, so that the members stay in step
      if (!rank_capture->admit(true)) [[unlikely]]
        return;
      // A trace keeps one site per call, its first rank's.
      if (members.leads) record.site = recorder.site(interception.frame);
    }
    if (!state.channel) state.channel = recorder.communicator(state.lineage, members.local, members.remote);
    record.channel = persistent ? recorder.request(*state.channel, state.requests++) : *state.channel;
    record.receive_row = receive.row(recorder, peers);
    record.send_row = record.form.in_place ? record.receive_row : send.row(recorder, peers);
    file_call(recorder, requests, call, request);
  });
}

/// The arguments after the communicator give the mode: none, a request, or an info and a request.
template <class... Tail>
constexpr Form form_of(Collective collective, const void* send_buffer, bool large_count) {
  return {collective, static_cast<Mode>(sizeof...(Tail)), send_buffer == MPI_IN_PLACE,
          large_count};  // NOLINT(*-int-to-ptr)
}

template <class... Tail>
const MPI_Request* request_in(Tail... tail) {
  return std::get<sizeof...(Tail)>(std::tuple(nullptr, tail...));
}

template <class Side, class Real>
int observe(const Interception& interception, Form form, Side send, Side receive, MPI_Comm comm,
            const MPI_Request* request, Real real) {
  if (rank_capture == nullptr || !rank_capture->logging()) [[unlikely]]
    return real();
  const bool in_full = form.collective == Collective::alltoallv || rank_capture->settings().collectives;
  std::int64_t enter_ns = rank_capture->now_ns();
  // Page faults show how much of the receive buffer was freshly mapped, which can triple a call's time.
  long faults_before = -1;
  if (in_full && form.mode == Mode::blocking && rank_capture->rested(enter_ns)) [[unlikely]] {
    faults_before = page_faults();
    enter_ns = rank_capture->now_ns();
  }
  const int code = real();
  const std::int64_t exit_ns = rank_capture->now_ns();
  if (code != MPI_SUCCESS) [[unlikely]]
    return code;
  if (in_full) rank_capture->note_exit(exit_ns);

  OpenCall call{{.form = form, .enter_ns = enter_ns, .exit_ns = exit_ns}, in_full};
  if (faults_before >= 0) [[unlikely]]
    call.record.page_faults = static_cast<std::uint32_t>(page_faults() - faults_before);
  rank_capture->guarded([&] {
    if (call.in_full)
      return record_in_full(interception, call, std::move(send), std::move(receive), comm, request);
    rank_capture->locked([&](Recorder& recorder, Requests& requests) {
      if (form.mode == Mode::persistent || rank_capture->admit(false))
        file_call(recorder, requests, call, request);
    });
  });
  return code;
}

template <class Count, class... Tail>
int alltoallv(const Interception& interception, const void* send, const Count* send_counts,
              const void* send_offsets, MPI_Datatype send_type, void* receive, const Count* receive_counts,
              const void* receive_offsets, MPI_Datatype receive_type, MPI_Comm comm, Tail... tail) {
  return observe(interception, form_of<Tail...>(Collective::alltoallv, send, sizeof(Count) > sizeof(int)),
                 VectorSide<Count>{send_counts, send_type}, VectorSide<Count>{receive_counts, receive_type},
                 comm, request_in(tail...), [&] {
                   return call_next(interception, send, send_counts, send_offsets, send_type, receive,
                                    receive_counts, receive_offsets, receive_type, comm, tail...);
                 });
}

template <class Count, class... Tail>
int alltoall(const Interception& interception, const void* send, Count send_count, MPI_Datatype send_type,
             void* receive, Count receive_count, MPI_Datatype receive_type, MPI_Comm comm, Tail... tail) {
  return observe(interception, form_of<Tail...>(Collective::alltoall, send, sizeof(Count) > sizeof(int)),
                 UniformSide<Count>{send_count, send_type}, UniformSide<Count>{receive_count, receive_type},
                 comm, request_in(tail...), [&] {
                   return call_next(interception, send, send_count, send_type, receive, receive_count,
                                    receive_type, comm, tail...);
                 });
}

template <class Count, class... Tail>
int alltoallw(const Interception& interception, const void* send, const Count* send_counts,
              const void* send_offsets, const MPI_Datatype* send_types, void* receive,
              const Count* receive_counts, const void* receive_offsets, const MPI_Datatype* receive_types,
              MPI_Comm comm, Tail... tail) {
  return observe(interception, form_of<Tail...>(Collective::alltoallw, send, sizeof(Count) > sizeof(int)),
                 TypedSide<Count>{send_counts, send_types}, TypedSide<Count>{receive_counts, receive_types},
                 comm, request_in(tail...), [&] {
                   return call_next(interception, send, send_counts, send_offsets, send_types, receive,
                                    receive_counts, receive_offsets, receive_types, comm, tail...);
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
      {"MPI_Alltoallv", plain_alltoallv<const void*, const int*, const void*, MPI_Datatype, void*, const int*,
                                        const void*, MPI_Datatype, MPI_Comm>},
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
