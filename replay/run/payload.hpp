#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/base/ids.hpp"

namespace a2av::replay {

/// Names the contents of one message. `salt` differs between calls, so that stale data does not pass.
std::uint64_t payload_seed(Rank sender, Rank receiver, std::uint64_t salt);

/// `run` is part of a message, from its byte `first`.
void write_payload(std::span<std::byte> run, std::uint64_t seed, std::size_t first = 0);

/// The offset, in the message, of the first byte that `write_payload` would not have written.
std::optional<std::size_t> find_wrong_byte(std::span<const std::byte> run, std::uint64_t seed,
                                           std::size_t first = 0);

}  // namespace a2av::replay
