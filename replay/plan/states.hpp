#pragma once

#include "replay/plan/plan.hpp"

namespace a2av::replay {

/// Gives each call its own state if it was probed, and otherwise that of the probed call most like it on this
/// rank. The calls must have their gaps.
void add_states(const Trace& trace, Plan& plan);

}  // namespace a2av::replay
