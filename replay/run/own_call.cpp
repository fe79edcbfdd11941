#include "replay/run/own_call.hpp"

#include "replay/run/payload.hpp"

namespace a2av::replay {
namespace {

/// Calls `visit(message, run, offset of the run in the message)`.
template <class Visit>
void for_each_message_run(std::byte* buffer, std::span<const Message> messages,
                          const exchange::MessageTypes& types, Visit visit) {
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const Message& message = messages[i];
    Bytes done = 0;
    const auto run = [&](std::int64_t offset, Bytes bytes) {
      visit(message, std::span(buffer + (static_cast<std::int64_t>(message.offset) + offset), bytes), done);
      done += bytes;
    };
    if (types.empty() || !types[i]) {
      run(0, message.bytes);
    } else {
      types[i]->for_each_run(0, message.bytes, run);
    }
  }
}

}  // namespace

void OwnCall::fill(Rank own, std::uint64_t salt) const {
  for_each_message_run(exchange->in_place() ? regions.receive : regions.send, laid_out->sends,
                       laid_out->send_types,
                       [&](const Message& message, std::span<std::byte> run, Bytes first) {
                         write_payload(run, payload_seed(own, message.peer, salt), first);
                       });
}

std::optional<WrongByte> OwnCall::find_wrong(Rank own, std::uint64_t salt) const {
  std::optional<WrongByte> found;
  for_each_message_run(
      regions.receive, laid_out->receives, laid_out->receive_types,
      [&](const Message& message, std::span<const std::byte> run, Bytes first) {
        if (found) return;
        if (const auto wrong = find_wrong_byte(run, payload_seed(message.peer, own, salt), first))
          found = {message, *wrong};
      });
  return found;
}

}  // namespace a2av::replay
