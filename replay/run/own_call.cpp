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

/// Between a GPU's buffer and its copy on the host. The blocks of a datatype go together, with their gaps.
void copy_messages(exchange::Memory& memory, std::byte* to, const std::byte* from,
                   std::span<const Message> messages, const exchange::MessageTypes& types) {
  if (to == from) return;
  Reach stretch = types.empty() ? Reach{0, 0} : exchange::reach_of(messages, types);
  const auto copy_stretch = [&] {
    if (stretch.bytes() > 0) memory.copy(to + stretch.begin, from + stretch.begin, stretch.bytes());
  };
  for (const Message& message : types.empty() ? messages : std::span<const Message>()) {
    if (const auto offset = static_cast<std::int64_t>(message.offset); offset != stretch.end) {
      copy_stretch();
      stretch = {offset, offset};
    }
    stretch.end += static_cast<std::int64_t>(message.bytes);
  }
  copy_stretch();
  memory.finish_copies();
}

}  // namespace

Failure wrong_payload(ProcessId sender, const WrongByte& wrong, std::string_view where) {
  return {1,
          fmt::format(
              "wrong payload from sender rank {} to receiver rank {}: byte {} of {} in {}. The MPI library, "
              "a tool preloaded with it, or the hardware corrupts data",
              number_of(sender), number_of(own_process()), wrong.offset, wrong.message.bytes, where)};
}

void OwnCall::fill(Rank own, std::uint64_t salt) const {
  const auto region = exchange->in_place() ? &Regions::receive : &Regions::send;
  for_each_message_run(buffers.on_host.*region, laid_out->sends, laid_out->send_types,
                       [&](const Message& message, std::span<std::byte> run, Bytes first) {
                         write_payload(run, payload_seed(own, message.peer, salt), first);
                       });
  copy_messages(*buffers.memory, buffers.given.*region, buffers.on_host.*region, laid_out->sends,
                laid_out->send_types);
}

std::optional<WrongByte> OwnCall::find_wrong(Rank own, std::uint64_t salt) const {
  copy_messages(*buffers.memory, buffers.on_host.receive, buffers.given.receive, laid_out->receives,
                laid_out->receive_types);
  std::optional<WrongByte> found;
  for_each_message_run(
      buffers.on_host.receive, laid_out->receives, laid_out->receive_types,
      [&](const Message& message, std::span<const std::byte> run, Bytes first) {
        if (found) return;
        if (const auto wrong = find_wrong_byte(run, payload_seed(message.peer, own, salt), first))
          found = {message, *wrong};
      });
  return found;
}

}  // namespace a2av::replay
