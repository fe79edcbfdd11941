#include "replay/runtime/buffers.hpp"

#include <algorithm>
#include <new>
#include <set>

#include "base/units.hpp"

namespace a2av::replay {

probes::Mapping map_buffer(Bytes size, Pages pages) try {
  return probes::Mapping(size, pages);
} catch (const std::bad_alloc&) {
  fail("a buffer of {} does not fit in a rank's memory; raise `ulimit -v`, or lower --scale-bytes",
       format_bytes(static_cast<double>(size)));
}

State state_for(const Plan& plan, const PlannedCall& call, BufferState buffers) {
  return buffers == BufferState::recorded && call.surroundings.state != no_id
             ? plan.states[call.surroundings.state]
             : State();
}

std::array<Buffers::Need, 2> Buffers::needs_of(const Plan& plan, const PlannedCall& call,
                                               const exchange::Call& laid_out, BufferState buffers) {
  State state = state_for(plan, call, buffers);
  if (buffers == BufferState::fresh) state.receive.moved = true;
  if (call.request != no_id) {
    state = state_for(plan, plan.calls[plan.requests[call.request]], BufferState::recorded);
    state.send.moved = state.receive.moved = false;
  }
  const auto need = [](std::span<const Message> messages, const exchange::MessageTypes& types,
                       FoundBuffer found) {
    const std::int64_t first_byte = messages.empty()
                                        ? 0
                                        : static_cast<std::int64_t>(messages[0].offset) +
                                              (types.empty() || !types[0] ? 0 : types[0]->blocks[0].offset);
    if (found.parts == 0) found.alignment = static_cast<Bytes>(first_byte) % FoundBuffer::aligned_to;
    return Need{exchange::reach_of(messages, types), first_byte, found};
  };
  return {need(laid_out.sends, laid_out.send_types, state.send),
          need(laid_out.receives, laid_out.receive_types, state.receive)};
}

void Buffers::reserve(const Plan& plan, const LaidOutCalls& calls, BufferState buffers) {
  // Most calls repeat another.
  std::set<std::array<Id, 5>> seen;
  for (const PlannedCall& call : plan.calls) {
    if (!seen.insert({call.slot, call.kind, call.layout, call.request, call.surroundings.state}).second)
      continue;
    if (call.slot >= slots_.size()) slots_.resize(call.slot + 1);
    const auto needs = needs_of(plan, call, calls.of(call), buffers);
    for (std::size_t side = 0; side < needs.size(); ++side) {
      Buffer& buffer = slots_[call.slot][side];
      const FoundBuffer& found = needs[side].found;
      Bytes& bytes = found.moved ? buffer.moved_bytes : buffer.bytes[static_cast<std::size_t>(found.pages)];
      bytes = std::max(bytes, needs[side].bytes());
    }
  }
}

double Buffers::bytes_needed() const {
  double all = 0;
  for (const auto& slot : slots_) {
    for (const Buffer& buffer : slot) {
      all += static_cast<double>(buffer.moved_bytes);
      for (const Bytes bytes : buffer.bytes) all += static_cast<double>(bytes);
    }
  }
  return all;
}

void Buffers::allocate() {
  for (auto& slot : slots_) {
    for (Buffer& buffer : slot) {
      for (std::size_t pages = 0; pages < buffer.bytes.size(); ++pages) {
        if (buffer.bytes[pages] == 0) continue;
        buffer.lasting[pages] = map_buffer(buffer.bytes[pages], static_cast<Pages>(pages));
        buffer.lasting[pages].touch();
      }
      if (buffer.moved_bytes > 0) buffer.moved = map_buffer(buffer.moved_bytes);
    }
  }
}

std::byte* Buffers::address_in(Buffer& buffer, const Need& need) {
  // The old pages go only once the new have their address, and with them whatever MPI has registered.
  if (need.found.moved) buffer.moved = map_buffer(need.bytes(), need.found.pages);
  const probes::Mapping& mapping =
      need.found.moved ? buffer.moved : buffer.lasting[static_cast<std::size_t>(need.found.pages)];
  const Bytes padding = static_cast<Bytes>(need.found.alignment - (need.first_byte - need.reach.begin)) %
                        FoundBuffer::aligned_to;
  // NOLINTNEXTLINE(*-int-to-ptr): a datatype's bytes may lie anywhere from the address that MPI is given
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(mapping.data()) + padding -
                                      need.reach.begin);
}

Regions Buffers::regions_for(const Plan& plan, const PlannedCall& call, const exchange::Call& laid_out,
                             BufferState buffers) {
  const auto [send, receive] = needs_of(plan, call, laid_out, buffers);
  return {address_in(slots_[call.slot][0], send), address_in(slots_[call.slot][1], receive)};
}

}  // namespace a2av::replay
