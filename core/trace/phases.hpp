#pragma once

#include "core/trace/linked_steps.hpp"

namespace a2av {

/// Point-to-point messages that go on together, at most one for each pair of ranks.
struct Phase {
  std::vector<Cell> cells;  ///< in world ranks, in no order, and perhaps empty ones
  std::int64_t begin_ns = INT64_MAX;
  bool on_device = false;
  bool is_exchange = false;  ///< otherwise they form no phase: they are lone messages, or follow in a chain
};

/// All of an excerpt's messages, in order. Only the order of each rank's calls counts, and not their times.
std::vector<Phase> phases_of(const LinkedExcerpt& linked);

}  // namespace a2av
