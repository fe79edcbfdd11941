#pragma once

#include <span>
#include <vector>

#include "exchange/mpi/exchange.hpp"
#include "replay/experiments/condition.hpp"
#include "replay/plan/plan.hpp"

namespace a2av::replay {

using exchange::Regions;

/// Anonymous pages, which the kernel provides when they are first touched.
class Mapping {
 public:
  Mapping() = default;
  explicit Mapping(Bytes size);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] Bytes size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  Bytes size_ = 0;
};

/// With all its pages provided.
Mapping touched_mapping(Bytes size);

/// A rank's buffers, and the state that their pages are in when a call starts.
class Buffers {
 public:
  /// Allocates nothing yet.
  Buffers(std::span<const Plan> plans, std::span<const Condition> conditions);

  [[nodiscard]] double bytes_needed() const;
  void allocate();

  /// The buffers that stay for the whole replay.
  [[nodiscard]] Regions lasting(Id slot) const {
    return {slots_[slot].send.data(), slots_[slot].receive.data()};
  }
  /// The buffers for one call. They stay until the slot's next.
  Regions regions_for(const PlannedCall& call, const PlannedKind& kind, BufferState state);

 private:
  struct Slot {
    Bytes send_bytes = 0;
    Bytes receive_bytes = 0;
    Mapping send;
    Mapping receive;
    Mapping fresh;
  };

  std::vector<Slot> slots_;
  bool needs_fresh_ = false;
};

}  // namespace a2av::replay
