#pragma once

#include <cstdint>

#include "replay/rounds/start_rule.hpp"

namespace a2av::replay {

/// What process 0 tells all processes to do next.
struct Task {
  enum class Type { repeat_kind, run_calls, estimate, save, stop };
  Type type = Type::stop;
  Id condition = 0;
  Id first = 0;  ///< the kind, or the first call
  Id count = 0;  ///< of samples, or of calls
  /// `repeat_kind`: make one more call first, which is not a sample.
  bool warm_up = false;
  /// The calls are no samples: they are the first of their cases, and are checked whatever the buffers.
  bool trial = false;
  std::uint64_t taken =
      0;  ///< `repeat_kind`: the case's calls so far, to go on through its recorded arrivals
  std::uint64_t serial = 0;  ///< differs between tasks, and so do their payloads
  StartRule start{};
  /// From 1. For `estimate` and `save`, the last round that is whole.
  Id round = 0;
  /// How many times its calls stand for what the round is to estimate. With 0 they are no part of that.
  double weight = 0;
  Id point = 0;  ///< of the sweep
  bool drawn = false;
};

}  // namespace a2av::replay
