#include "capture/recorders/call_traffic.hpp"

namespace a2av::capture {
namespace {

Part message_part(Action action, const CommunicatorState& state, int world_rank, int tag) {
  return {{action},
          RestFunction::send,
          static_cast<std::uint32_t>(world_rank),
          static_cast<std::uint32_t>(state.lineage),
          static_cast<std::uint32_t>(tag)};
}

}  // namespace

Bytes bytes_in(std::int64_t count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0 && may_be_valid(type, MPI_DATATYPE_NULL)) PMPI_Type_size_x(type, &size);
  return size > 0 ? static_cast<Bytes>(count) * static_cast<Bytes>(size) : 0;
}

Part* CallTraffic::add_send(RestFunction function, const CommunicatorState& state, int peer, int tag,
                            Bytes bytes) {
  const std::vector<int>& partners = state.members->partners();
  if (static_cast<std::size_t>(peer) >= partners.size()) return nullptr;
  const int rank = partners[static_cast<std::size_t>(peer)];
  if (rank == MPI_UNDEFINED) {
    counted.add({rank_log::left_out_key});
    return nullptr;
  }
  counted.add({rank_log::traffic_key(function, bytes, static_cast<std::uint32_t>(rank)), bytes});
  Part& part = parts.add(message_part(Action::send, state, rank, tag));
  part.bytes = bytes;
  return &part;
}

Part* CallTraffic::add_receive(const CommunicatorState& state, int peer, int tag) {
  const std::vector<int>& partners = state.members->partners();
  const auto index = static_cast<std::size_t>(peer);
  const int rank = peer == MPI_ANY_SOURCE ? 0 : index < partners.size() ? partners[index] : MPI_UNDEFINED;
  if (rank == MPI_UNDEFINED) return nullptr;
  Part& part = parts.add(message_part(Action::receive, state, rank, tag));
  if (peer == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) part.senders = {state.members, &partners};
  return &part;
}

void CallTraffic::add_collective(RestFunction function, CommunicatorState& state, std::optional<Bytes> bytes,
                                 Mode mode) {
  if (state.members->foreign || !state.members->remote.empty()) {
    counted.add({rank_log::left_out_key});
    return;
  }
  if (state.members->local.size() == 1 || (!bytes && rank_capture->timeline() == nullptr)) return;
  if (!state.group) {
    rank_capture->locked([&](Recorder& recorder, Requests& /*requests*/) {
      state.group = recorder.group(state.members->local);
    });
  }
  const std::uint32_t group = state.group.value_or(0);
  if (bytes) counted.add({rank_log::traffic_key(function, *bytes, group), *bytes});
  // Ranks may start persistent collectives in any order, so each counts as a communicator of its own.
  const std::uint64_t sequence = state.collectives++;
  const bool persistent = mode == Mode::persistent;
  parts.add({{.action = Action::collective, .described = bytes.has_value()},
             function,
             group,
             static_cast<std::uint32_t>(state.lineage + (persistent ? sequence + 1 : 0)),
             persistent ? 0 : sequence,
             bytes.value_or(0)});
}

void CallTraffic::mark_on_device() {
  for (Counted& each : counted.all()) {
    if (each.key > rank_log::device_flag) each.key |= rank_log::device_flag;
  }
  for (Part& part : parts.all()) {
    part.kind.on_device = true;
    part.kind.unmapped = false;
  }
}

void sum_with_request(Requests& requests, const Stay& stay, Mode mode, CallTraffic& traffic,
                      const MPI_Request* request, const OpenCall& call) {
  const std::span<const Counted> counted = traffic.counted.all();
  const std::span<const Part> parts = traffic.parts.all();
  rank_capture->sum_locked(stay, mode == Mode::persistent ? std::span<const Counted>() : counted);
  add_to_timeline(mode, parts, request);
  if (mode == Mode::nonblocking) requests.start(bits_of(*request), request, call);
  if (mode != Mode::persistent) return;
  requests.add_persistent(bits_of(*request),
                          std::make_shared<PersistentRequest>(PersistentRequest{
                              call, {counted.begin(), counted.end()}, {parts.begin(), parts.end()}}));
}

void add_to_timeline(Mode mode, std::span<const Part> parts, const MPI_Request* request) {
  Timeline* timeline = rank_capture->timeline();
  if (timeline != nullptr && mode == Mode::blocking) timeline->add(parts);
  if (timeline != nullptr && mode == Mode::nonblocking) timeline->start(parts, bits_of(*request));
}

}  // namespace a2av::capture
