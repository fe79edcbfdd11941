#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

// What a call found on entry, on one rank. Header-only, because the capture library uses it too.

namespace a2av {

/// Where a line of a buffer was.
enum class Location : std::uint8_t { undetermined, core, shared, memory, unmapped };
inline constexpr std::array known_locations{Location::core, Location::shared, Location::memory,
                                            Location::unmapped};

enum class Pages : std::uint8_t { undetermined, small, huge };

struct FoundBuffer {
  static constexpr std::size_t max_parts = 16;
  static constexpr std::uint16_t aligned_to = 4096;

  /// The call's bytes are cut into this many equal parts, and one line of each was probed. 0 if none was.
  std::uint8_t parts = 0;
  std::array<Location, max_parts> locations{};
  Pages pages = Pages::undetermined;
  bool moved = false;           ///< no recent call had this address
  bool resent = false;          ///< the last call sent it too, with no time to write it since
  std::uint16_t alignment = 0;  ///< the first byte's address, modulo `aligned_to`

  [[nodiscard]] double share(Location location) const {
    const auto found = std::count(locations.begin(), locations.begin() + parts, location);
    return parts == 0 ? 0 : static_cast<double>(found) / parts;
  }
  bool operator==(const FoundBuffer&) const = default;
};

/// How much of the MPI library's own data and code the core has forgotten: 0 if the library has just run, and
/// `swept` if nothing of it is left in the core. Data that has left the shared cache too is colder still.
struct Coldness {
  static constexpr std::int32_t undetermined = -1;
  static constexpr std::int32_t swept = 1000;
  static constexpr std::int32_t most = 100 * swept;

  std::int32_t caches = undetermined;
  std::int32_t branches = undetermined;  ///< only in traces of earlier releases, and it steers nothing
  /// As `caches`, of what only the recorded calls and large messages use, and other MPI calls do not warm.
  std::int32_t own_paths = undetermined;

  bool operator==(const Coldness&) const = default;
};

struct State {
  FoundBuffer send{};  ///< of no parts in an in-place call
  FoundBuffer receive{};
  Coldness coldness{};

  bool operator==(const State&) const = default;
};

/// A state as traces and rank logs store it (docs/formats.md).
using StateCode = std::array<std::uint64_t, 7>;
inline constexpr std::uint64_t resent_code = std::uint64_t{8} * FoundBuffer::aligned_to;

inline StateCode state_code(const State& state) {
  const auto lines = [](const FoundBuffer& buffer) {
    std::uint64_t code = 0;
    for (std::size_t part = buffer.parts; part > 0; --part)
      code = code * 8 + static_cast<std::uint64_t>(buffer.locations[part - 1]) + 1;
    return code;
  };
  const auto pages = [](const FoundBuffer& buffer) {
    return (buffer.resent ? resent_code : 0) + std::uint64_t{buffer.alignment} * 8 +
           static_cast<std::uint64_t>(buffer.pages) * 2 + (buffer.moved ? 1 : 0);
  };
  return {lines(state.send),
          pages(state.send),
          lines(state.receive),
          pages(state.receive),
          static_cast<std::uint64_t>(state.coldness.caches + 1),
          static_cast<std::uint64_t>(state.coldness.branches + 1),
          static_cast<std::uint64_t>(state.coldness.own_paths + 1)};
}

/// What this release has no name for is unknown.
inline State state_of_code(const StateCode& code) {
  const auto buffer = [](std::uint64_t lines, std::uint64_t pages) {
    FoundBuffer found{.pages = static_cast<Pages>(pages / 2 % 4 % 3),
                      .moved = pages % 2 == 1,
                      .resent = (pages & resent_code) != 0,
                      .alignment = static_cast<std::uint16_t>(pages / 8 % FoundBuffer::aligned_to)};
    for (; lines > 0 && found.parts < FoundBuffer::max_parts; lines /= 8) {
      const std::uint64_t location = lines % 8 - 1;
      found.locations[found.parts++] =
          static_cast<Location>(location > known_locations.size() ? 0 : location);
    }
    return found;
  };
  const auto coldness = [](std::uint64_t number) {
    return static_cast<std::int32_t>(std::min<std::uint64_t>(number, Coldness::most + 1)) - 1;
  };
  return {buffer(code[0], code[1]),
          buffer(code[2], code[3]),
          {coldness(code[4]), coldness(code[5]), coldness(code[6])}};
}

}  // namespace a2av
