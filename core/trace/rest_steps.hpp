#pragma once

#include "core/trace/rest.hpp"

namespace a2av {

/// A piece of the rest whose parts go on at the same time. Steps follow each other.
struct RestStep {
  RestFunction function = RestFunction::send;
  std::uint64_t weight = 0;             ///< how often it is made; for collectives, by the busiest group
  std::vector<Cell> cells{};            ///< of messages: in world ranks, and perhaps empty ones
  std::vector<RestCollective> parts{};  ///< of collectives: on groups that share no rank
  Id split = 0;                         ///< steps with the same one draw on the same such groups
  bool on_device = false;               ///< some part of it was

  /// Of a message or a block, on average.
  [[nodiscard]] Bytes mean_bytes() const;
};

/// A summary does not say which messages went together. So each pair's largest go with the other pairs'
/// largest, and so on down. A pair keeps its bytes exactly, and its messages keep their sizes to within 7%.
/// Bytes that rounding leaves over make one more message.
std::vector<RestStep> message_steps(const Rest& rest, RestFunction function);

/// The messages, and then the collectives.
std::vector<RestStep> rest_steps(const Rest& rest, Rank ranks);

}  // namespace a2av
