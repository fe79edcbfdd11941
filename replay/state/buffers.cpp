#include "replay/state/buffers.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace a2av::replay {
namespace {

constexpr Bytes block_bytes = 2 << 20;

Bytes rounded_up(Bytes bytes, Bytes unit) { return (bytes + unit - 1) / unit * unit; }

}  // namespace

State state_for(const Plan& plan, const PlannedCall& call, BufferState buffers) {
  return buffers == BufferState::recorded && call.surroundings.state != no_id
             ? plan.states[call.surroundings.state]
             : State();
}

std::array<Buffers::Need, 2> Buffers::needs_of(const Plan& plan, const PlannedCall& call,
                                               const exchange::Call& laid_out, BufferState buffers) {
  State state = state_for(plan, call, buffers);
  // An application's new address on a GPU mostly comes from a pool, and is no new allocation.
  const bool on_device = laid_out.form.on_device;
  if (on_device) state = State();
  if (buffers == BufferState::fresh) state.receive.moved = true;
  if (call.request != no_id) {
    if (!on_device) state = state_for(plan, plan.calls[plan.requests[call.request]], BufferState::recorded);
    state.send.moved = state.receive.moved = false;
  }
  const auto need = [](std::span<const Message> messages, const exchange::MessageTypes& types,
                       FoundBuffer found) {
    const std::int64_t first_byte = messages.empty()
                                        ? 0
                                        : static_cast<std::int64_t>(messages[0].offset) +
                                              (types.empty() || !types[0] ? 0 : types[0]->blocks[0].offset);
    if (found.parts == 0) found.alignment = static_cast<Bytes>(first_byte) % FoundBuffer::aligned_to;
    return Need{exchange::reach_of(messages, types), first_byte, found, messages, &types};
  };
  return {need(laid_out.sends, laid_out.send_types, state.send),
          need(laid_out.receives, laid_out.receive_types, state.receive)};
}

void Buffers::Room::add(const Need& need) {
  bytes = std::max(bytes, need.bytes());
  const auto use = [&](Bytes first, Bytes count) {
    // The buffer is shifted to its recorded alignment.
    Bytes& end = used[first / block_bytes * block_bytes];
    end = std::max(end, rounded_up(first + count + FoundBuffer::aligned_to, block_bytes));
  };
  Footprint footprint;
  // NOLINTNEXTLINE(*-int-to-ptr): its addresses are then offsets in the mapping
  exchange::add_footprint(footprint, reinterpret_cast<const std::byte*>(-need.reach.begin), need.messages,
                          *need.types);
  if (need.reach.bytes() <= 16 * footprint.bytes() + block_bytes) return use(0, need.reach.bytes());
  footprint.for_each_run(0, footprint.bytes(), [&](const std::byte* run, Bytes count) {
    use(reinterpret_cast<std::uintptr_t>(run), count);
  });
}

Bytes Buffers::Room::resident_bytes(Pages pages) const {
  const Bytes unit = std::max(block_bytes, probes::bytes_of_page(pages));
  Bytes resident = 0;
  Bytes counted = 0;
  for (const auto& [begin, end] : used) {
    const Bytes from = std::max(counted, begin / unit * unit);
    counted = std::max(counted, rounded_up(end, unit));
    resident += counted - from;
  }
  return pages == Pages::huge ? resident : std::min(bytes, resident);
}

void Buffers::Room::touch(std::byte* mapping) const {
  for (const auto& [begin, end] : used) std::memset(mapping + begin, 1, std::min(end, bytes) - begin);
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
      (found.moved ? buffer.moved_rooms : buffer.rooms)[static_cast<std::size_t>(found.pages)].add(
          needs[side]);
      if (calls.of(call).form.on_device && !found.moved)
        buffer.device_bytes = std::max(buffer.device_bytes, needs[side].bytes());
    }
  }
}

double Buffers::bytes_needed() const {
  double all = 0;
  for (const auto& slot : slots_) {
    for (const Buffer& buffer : slot) {
      Bytes moved = 0;
      for (std::size_t pages = 0; pages < buffer.rooms.size(); ++pages) {
        all += static_cast<double>(buffer.rooms[pages].resident_bytes(static_cast<Pages>(pages)));
        moved = std::max(moved, buffer.moved_rooms[pages].resident_bytes(static_cast<Pages>(pages)));
      }
      all += static_cast<double>(moved);
    }
  }
  return all;
}

void Buffers::allocate() {
  for (auto& slot : slots_) {
    for (Buffer& buffer : slot) {
      if (buffer.device_bytes > 0) buffer.on_device = memories_.of(true).allocate(buffer.device_bytes);
      for (std::size_t pages = 0; pages < buffer.rooms.size(); ++pages) {
        // An address space that is too small shows now, and not between two calls.
        if (const Bytes moved = buffer.moved_rooms[pages].bytes; moved > buffer.moved.size())
          buffer.moved = map_buffer(moved);
        const Room& room = buffer.rooms[pages];
        if (room.bytes == 0) continue;
        buffer.lasting[pages] = map_buffer(room.bytes, static_cast<Pages>(pages));
        room.touch(buffer.lasting[pages].data());
      }
    }
  }
}

std::byte* Buffers::Need::address_in(std::byte* room) const {
  const Bytes padding =
      static_cast<Bytes>(found.alignment - (first_byte - reach.begin)) % FoundBuffer::aligned_to;
  // NOLINTNEXTLINE(*-int-to-ptr): a datatype's bytes may lie anywhere from the address that MPI is given
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(room) + padding - reach.begin);
}

CallBuffers Buffers::buffers_for(const Plan& plan, const PlannedCall& call, const exchange::Call& laid_out,
                                 BufferState buffers) {
  const auto needs = needs_of(plan, call, laid_out, buffers);
  CallBuffers made{&memories_.of(laid_out.form.on_device)};
  for (std::size_t side = 0; const auto region : {&Regions::send, &Regions::receive}) {
    Buffer& buffer = slots_[call.slot][side];
    const Need& need = needs[side++];
    const bool moved = need.found.moved;
    // The old pages go only once the new have their address, and with them whatever MPI has registered.
    if (moved) buffer.moved = map_buffer(need.bytes(), need.found.pages);
    made.given.*region =
        made.on_host.*region = need.address_in(
            (moved ? buffer.moved : buffer.lasting[static_cast<std::size_t>(need.found.pages)]).data());
    if (!laid_out.form.on_device) continue;
    if (moved) buffer.moved_on_device = made.memory->allocate(need.bytes());
    made.given.*region = need.address_in((moved ? buffer.moved_on_device : buffer.on_device).data.get());
  }
  return made;
}

}  // namespace a2av::replay
