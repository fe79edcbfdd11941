#include "exchange/call.hpp"

#include <climits>
#include <numeric>
#include <utility>

namespace a2av::exchange {

Bytes buffer_bytes(std::span<const Message> messages) {
  Bytes end = 0;
  for (const Message& message : messages) end = std::max(end, message.offset + message.bytes);
  return end;
}

std::vector<Message> packed(std::vector<Message> messages) {
  Bytes end = 0;
  for (Message& message : messages) message.offset = std::exchange(end, end + message.bytes);
  return messages;
}

Reach reach_of(std::span<const Message> messages, const MessageTypes& types) {
  Reach all;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const auto [peer, bytes, offset] = messages[i];
    const Reach own = types.empty() || !types[i]
                          ? Reach{0, static_cast<std::int64_t>(bytes)}
                          : types[i]->reach().repeated(bytes / types[i]->size(), types[i]->extent);
    const Reach placed{own.begin + static_cast<std::int64_t>(offset),
                       own.end + static_cast<std::int64_t>(offset)};
    all = i == 0 ? placed : all.with(placed);
  }
  return all;
}

void add_footprint(Footprint& footprint, const std::byte* buffer, std::span<const Message> messages,
                   const MessageTypes& types) {
  for (std::size_t i = 0; i < messages.size(); ++i) {
    footprint.add(reinterpret_cast<std::uintptr_t>(buffer) + messages[i].offset, messages[i].bytes,
                  types.empty() ? nullptr : types[i]);
  }
}

Bytes element_bytes(std::span<const Message> messages) {
  if (buffer_bytes(messages) <= INT_MAX) return 1;
  Bytes element = 0;
  for (const Message& message : messages) element = std::gcd(element, message.bytes);
  return element > 0 && buffer_bytes(messages) / element <= INT_MAX ? element : 0;
}

}  // namespace a2av::exchange
