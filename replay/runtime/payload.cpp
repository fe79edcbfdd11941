#include "replay/runtime/payload.hpp"

#include <cstring>

namespace a2av::replay {
namespace {

using Word = std::uint64_t;
/// Odd, so that no word repeats and a block that lands in the wrong place is seen.
constexpr Word step = 0x9E3779B97F4A7C15;

std::byte byte_at(std::size_t offset, Word seed) {
  const Word word = seed + offset / sizeof(Word) * step;
  return reinterpret_cast<const std::byte*>(&word)[offset % sizeof(Word)];
}

}  // namespace

std::uint64_t payload_seed(Rank sender, Rank receiver, std::uint64_t salt) {
  Word seed = (Word{sender} << 32 | receiver) ^ salt * step;
  seed = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9;
  seed = (seed ^ seed >> 27) * 0x94D049BB133111EB;
  return seed ^ seed >> 31;
}

void write_payload(std::span<std::byte> message, std::uint64_t seed) {
  const std::size_t words = message.size() / sizeof(Word);
  std::byte* data = message.data();
  Word word = seed;
  for (std::size_t i = 0; i < words; ++i, word += step)
    std::memcpy(data + i * sizeof(Word), &word, sizeof word);
  for (std::size_t at = words * sizeof(Word); at < message.size(); ++at) data[at] = byte_at(at, seed);
}

std::optional<std::size_t> find_wrong_byte(std::span<const std::byte> message, std::uint64_t seed) {
  const std::size_t words = message.size() / sizeof(Word);
  Word expected = seed;
  Word differences = 0;
  for (std::size_t i = 0; i < words; ++i, expected += step) {
    Word word = 0;
    std::memcpy(&word, message.data() + i * sizeof(Word), sizeof word);
    differences |= word ^ expected;
  }
  for (std::size_t at = differences == 0 ? words * sizeof(Word) : 0; at < message.size(); ++at) {
    if (message[at] != byte_at(at, seed)) return at;
  }
  return std::nullopt;
}

}  // namespace a2av::replay
