#include "replay/run/payload.hpp"

#include <algorithm>
#include <cstring>

namespace a2av::replay {
namespace {

using Word = std::uint64_t;
/// Odd, so that no word repeats and a block that lands in the wrong place is seen.
constexpr Word step = 0x9E3779B97F4A7C15;

Word word_at(std::size_t offset, Word seed) { return seed + offset / sizeof(Word) * step; }

std::byte byte_at(std::size_t offset, Word seed) {
  const Word word = word_at(offset, seed);
  return reinterpret_cast<const std::byte*>(&word)[offset % sizeof(Word)];
}

}  // namespace

std::uint64_t payload_seed(Rank sender, Rank receiver, std::uint64_t salt) {
  Word seed = (Word{sender} << 32 | receiver) ^ salt * step;
  seed = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9;
  seed = (seed ^ seed >> 27) * 0x94D049BB133111EB;
  return seed ^ seed >> 31;
}

void write_payload(std::span<std::byte> run, std::uint64_t seed, std::size_t first) {
  std::byte* data = run.data();
  std::size_t at = 0;
  for (; at < run.size() && (first + at) % sizeof(Word) != 0; ++at) data[at] = byte_at(first + at, seed);
  Word word = word_at(first + at, seed);
  for (std::size_t left = (run.size() - at) / sizeof(Word); left > 0;
       --left, at += sizeof(Word), word += step)
    std::memcpy(data + at, &word, sizeof word);
  for (; at < run.size(); ++at) data[at] = byte_at(first + at, seed);
}

std::optional<std::size_t> find_wrong_byte(std::span<const std::byte> run, std::uint64_t seed,
                                           std::size_t first) {
  const auto search = [&](std::size_t from, std::size_t to) -> std::optional<std::size_t> {
    for (std::size_t at = from; at < to; ++at) {
      if (run[at] != byte_at(first + at, seed)) return first + at;
    }
    return std::nullopt;
  };
  const std::size_t head = std::min(run.size(), (0 - first) % sizeof(Word));
  if (const auto wrong = search(0, head)) return wrong;
  const std::size_t words = (run.size() - head) / sizeof(Word);
  Word expected = word_at(first + head, seed);
  Word differences = 0;
  for (std::size_t i = 0; i < words; ++i, expected += step) {
    Word word = 0;
    std::memcpy(&word, run.data() + head + i * sizeof(Word), sizeof word);
    differences |= word ^ expected;
  }
  return search(head + (differences == 0 ? words * sizeof(Word) : 0), run.size());
}

}  // namespace a2av::replay
