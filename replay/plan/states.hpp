#pragma once

#include <span>

#include "replay/plan/plan.hpp"

namespace a2av::replay {

/// Gives each call its own state if it was probed, and otherwise that of the probed call most like it on this
/// rank. `gaps_ns` are the times since the rank's last call.
void add_states(const Trace& trace, std::span<const std::int64_t> gaps_ns, Plan& plan);

}  // namespace a2av::replay
