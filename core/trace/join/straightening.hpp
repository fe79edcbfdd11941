#pragma once

#include "core/trace/join/logged_steps.hpp"
#include "core/trace/join/wander.hpp"

// Takes the clocks' wander out of times that are on the common clock. `lines` are per clock, or empty if some
// were not compared.

namespace a2av {

/// The calls' spans. Each process gets the error that is left.
void straighten_calls(Trace& trace, std::span<const Wander::Line> lines);

/// An excerpt's steps, whose messages are matched.
void straighten_steps(std::span<LoggedSteps> ranks, std::span<const Process> processes,
                      std::span<const Wander::Line> lines);

}  // namespace a2av
