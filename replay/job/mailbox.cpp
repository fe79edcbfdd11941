#include "replay/job/mailbox.hpp"

#include "replay/run/payload.hpp"

namespace a2av::replay {
namespace {

std::uint64_t seed_of(Rank sender) { return payload_seed(sender, sender, 0); }

}  // namespace

void Mailbox::copy(std::byte* to, const std::byte* from, Bytes bytes) const {
  if (bytes > 0) memory_->copy(to, from, bytes);
  memory_->finish_copies();
}

void Mailbox::allocate(exchange::Memory& memory, Rank own) {
  memory_ = &memory;
  in_ = memory.allocate(inboxes.bytes + 1);
  on_host_.resize(most_combined + 1);
  zeros_ = memory.allocate(on_host_.size());
  copy(zeros_.data.get(), on_host_.data(), on_host_.size());
  on_host_.resize(most_sent + offsets * offset_step);
  write_payload(on_host_, seed_of(own));
  payload_ = memory.allocate(on_host_.size());
  copy(payload_.data.get(), on_host_.data(), on_host_.size());
  on_host_ = std::vector<std::byte>();
}

void Mailbox::clear(std::byte* inbox, const Step& receive) {
  on_host_.assign(receive.bytes, std::byte{});
  copy(inbox, on_host_.data(), receive.bytes);
}

std::optional<WrongByte> Mailbox::find_wrong(const std::byte* inbox, const Step& receive) {
  on_host_.resize(receive.bytes);
  copy(on_host_.data(), inbox, receive.bytes);
  const auto wrong = find_wrong_byte(on_host_, seed_of(receive.subject), offset_of(receive));
  if (!wrong) return std::nullopt;
  return WrongByte{{receive.subject, receive.bytes}, *wrong - offset_of(receive)};
}

}  // namespace a2av::replay
