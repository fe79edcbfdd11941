#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/ids.hpp"

namespace a2av::replay {

/// Names the contents of one message. `salt` differs between calls, so that stale data does not pass.
std::uint64_t payload_seed(Rank sender, Rank receiver, std::uint64_t salt);

void write_payload(std::span<std::byte> message, std::uint64_t seed);

/// The offset of the first byte that `write_payload` would not have written.
std::optional<std::size_t> find_wrong_byte(std::span<const std::byte> message, std::uint64_t seed);

}  // namespace a2av::replay
