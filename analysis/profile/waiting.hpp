#pragma once

#include "core/trace/linked_steps.hpp"

// Who waits for whom in one excerpt of the timeline.

namespace a2av {

/// A part of one call, or of the computing before it.
struct Stretch {
  StepPlace call;  ///< its first step
  std::int64_t from_ns = 0;
  std::int64_t to_ns = 0;
};

/// Computing on the critical path: the chain of computing and messages that the excerpt's end waits for.
struct CriticalComputing {
  Stretch stretch;
  double idle_ns = 0;  ///< how long the other ranks waited meanwhile, on average
};

struct Waiting {
  std::vector<Stretch> waits;           ///< until the last rank that the call needed had come
  std::vector<CriticalComputing> path;  ///< in order
};

/// If the excerpt `ends_run`, a rank that has finished waits for the others.
Waiting waiting_in(const LinkedExcerpt& linked, bool ends_run);

}  // namespace a2av
