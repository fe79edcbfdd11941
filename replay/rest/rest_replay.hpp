#pragma once

#include "experiments/design.hpp"
#include "replay/memory/memories.hpp"
#include "replay/rounds/sampler.hpp"

namespace a2av::replay {

/// Collective. Times the rest under each placement, in about a quarter of the replay's time at most. Only the
/// root has a `rest`, if there is one to time, and a `design` and a `result`.
/// Returns false if the time ran out.
bool replay_rest(const std::optional<Rest>& rest, const Design& design, const SamplingOptions& options,
                 const Machine& machine, const Memories& memories, Result* result);

}  // namespace a2av::replay
