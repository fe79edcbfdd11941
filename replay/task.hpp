#pragma once

#include <cstdint>

#include "trace/timing_metrics.hpp"

namespace a2av::replay {

/// What rank 0 tells all ranks to do next.
struct Task {
  enum class Type { repeat_kind, run_calls, save, stop };
  Type type = Type::stop;
  Id setting = 0;
  Id first = 0;  ///< the kind, or the first call
  Id count = 0;  ///< of samples, or of calls
  /// `repeat_kind`: make one more call first, which is not a sample.
  bool warm_up = false;
  /// The calls are no samples: they are the first of their cases, and are checked whatever the buffers.
  bool trial = false;
  std::uint64_t taken =
      0;  ///< `repeat_kind`: the case's calls so far, to go on through its recorded arrivals
  std::uint64_t serial = 0;  ///< differs between tasks, and so do their payloads
};

struct Measured {
  CallTimes times;
  bool missed = false;  ///< some rank was late for the start
};

}  // namespace a2av::replay
