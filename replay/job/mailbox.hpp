#pragma once

#include "replay/job/script.hpp"
#include "replay/memory/memories.hpp"
#include "replay/run/own_call.hpp"

namespace a2av::replay {

/// One rank's buffers for the messages and collectives of the job, on the host or on a GPU. Every message is
/// a part of its sender's one payload, from an offset that its number gives.
class Mailbox {
 public:
  Bytes most_sent = 0;      ///< in a message
  Bytes most_combined = 0;  ///< sent in a collective
  Inboxes inboxes;

  [[nodiscard]] Bytes bytes_needed() const { return most_sent + most_combined + inboxes.bytes; }
  void allocate(exchange::Memory& memory, Rank own);

  [[nodiscard]] std::byte* out(const Step& step) const {
    return step.is_message() ? payload_.data.get() + offset_of(step) : zeros_.data.get();
  }
  [[nodiscard]] std::byte* in(Id excerpt, Id step) const {
    return in_.data.get() + inboxes.offsets[excerpt][step];
  }

  /// So that an earlier message cannot pass for this one.
  void clear(std::byte* inbox, const Step& receive);
  [[nodiscard]] std::optional<WrongByte> find_wrong(const std::byte* inbox, const Step& receive);

 private:
  static constexpr Bytes offsets = 16;
  static constexpr Bytes offset_step = 64;
  static Bytes offset_of(const Step& step) { return step.number % offsets * offset_step; }
  void copy(std::byte* to, const std::byte* from, Bytes bytes) const;

  exchange::Memory* memory_ = nullptr;
  exchange::Block payload_;
  exchange::Block zeros_;
  exchange::Block in_;
  std::vector<std::byte> on_host_;
};

}  // namespace a2av::replay
