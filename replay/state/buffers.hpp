#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "analysis/experiments/condition.hpp"
#include "exchange/methods/exchange.hpp"
#include "replay/memory/memories.hpp"
#include "replay/plan/laid_out.hpp"

namespace a2av::replay {

using exchange::Regions;

struct CallBuffers {
  exchange::Memory* memory = nullptr;
  Regions given{};    ///< to MPI
  Regions on_host{};  ///< where the payload is written and checked: the same, or else copies
};

/// The state that a call's buffers are to have. It is empty unless they are as recorded.
State state_for(const Plan& plan, const PlannedCall& call, BufferState buffers);

/// A rank's buffers: their addresses, and the size of their pages.
class Buffers {
 public:
  explicit Buffers(const Memories& memories) : memories_(memories) {}

  /// Makes room for a plan's calls under a condition. Allocates nothing yet.
  void reserve(const Plan& plan, const LaidOutCalls& calls, BufferState buffers);
  /// On the host.
  [[nodiscard]] double bytes_needed() const;
  void allocate();

  /// The buffers for one call. They stay until the slot's next. Those of a persistent request never change.
  CallBuffers buffers_for(const Plan& plan, const PlannedCall& call, const exchange::Call& laid_out,
                          BufferState buffers);

 private:
  /// What one buffer of one call needs.
  struct Need {
    Reach reach;
    std::int64_t first_byte = 0;  ///< its offset
    FoundBuffer found;
    std::span<const Message> messages;
    const exchange::MessageTypes* types = nullptr;

    [[nodiscard]] Bytes bytes() const { return reach.bytes() + FoundBuffer::aligned_to; }
    /// What MPI is given, if its bytes lie in that room.
    [[nodiscard]] std::byte* address_in(std::byte* room) const;
  };
  /// What all the calls need of one mapping. Messages may lie far apart, and the wide gaps take no memory.
  struct Room {
    Bytes bytes = 0;
    std::map<Bytes, Bytes> used;  ///< from where to where messages lie, in whole blocks; these may overlap

    void add(const Need& need);
    [[nodiscard]] Bytes resident_bytes(Pages pages) const;
    void touch(std::byte* mapping) const;
  };
  struct Buffer {
    std::array<Room, 3> rooms{};  ///< by the size of page, like `lasting`
    std::array<Room, 3> moved_rooms{};
    std::array<probes::Mapping, 3> lasting;
    probes::Mapping moved;
    Bytes device_bytes = 0;
    exchange::Block on_device;
    exchange::Block moved_on_device;
  };

  /// To send and to receive.
  static std::array<Need, 2> needs_of(const Plan& plan, const PlannedCall& call,
                                      const exchange::Call& laid_out, BufferState buffers);

  const Memories& memories_;
  std::vector<std::array<Buffer, 2>> slots_;
};

}  // namespace a2av::replay
