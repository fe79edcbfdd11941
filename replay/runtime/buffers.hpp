#pragma once

#include <array>
#include <span>
#include <vector>

#include "exchange/mpi/exchange.hpp"
#include "probes/mapping.hpp"
#include "replay/experiments/condition.hpp"
#include "replay/plan/laid_out.hpp"

namespace a2av::replay {

using exchange::Regions;

/// Throws an Error that says what to do.
probes::Mapping map_buffer(Bytes size, Pages pages = Pages::undetermined);

/// The state that a call's buffers are to have. It is empty unless they are as recorded.
State state_for(const Plan& plan, const PlannedCall& call, BufferState buffers);

/// A rank's buffers: their addresses, and the size of their pages.
class Buffers {
 public:
  /// Makes room for a plan's calls under a condition. Allocates nothing yet.
  void reserve(const Plan& plan, const LaidOutCalls& calls, BufferState buffers);
  [[nodiscard]] double bytes_needed() const;
  void allocate();

  /// The buffers for one call. They stay until the slot's next. Those of a persistent request never change.
  Regions regions_for(const Plan& plan, const PlannedCall& call, const exchange::Call& laid_out,
                      BufferState buffers);

 private:
  /// What one buffer of one call needs.
  struct Need {
    Reach reach;
    std::int64_t first_byte = 0;  ///< its offset
    FoundBuffer found;

    [[nodiscard]] Bytes bytes() const { return reach.bytes() + FoundBuffer::aligned_to; }
  };
  struct Buffer {
    std::array<Bytes, 3> bytes{};  ///< by the size of page, like `lasting`
    Bytes moved_bytes = 0;
    std::array<probes::Mapping, 3> lasting;
    probes::Mapping moved;
  };

  /// To send and to receive.
  static std::array<Need, 2> needs_of(const Plan& plan, const PlannedCall& call,
                                      const exchange::Call& laid_out, BufferState buffers);
  static std::byte* address_in(Buffer& buffer, const Need& need);

  std::vector<std::array<Buffer, 2>> slots_;
};

}  // namespace a2av::replay
