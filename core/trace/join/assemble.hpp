#pragma once

#include "core/trace/join/matching.hpp"

namespace a2av {

/// Puts the calls that all their ranks finished into `trace`, with patterns, orders, sites, and times that
/// are still on each rank's own clock.
///
/// What a rank sent must be what its peer received. If not, this throws an Error that names the pair, or
/// with `trust_senders` keeps the senders' bytes and notes the first such pair.
///
/// It takes what it needs from `matching`, and returns the trace's id for each of its calls.
std::vector<Id> assemble(Matching& matching, bool trust_senders, Trace& trace);

}  // namespace a2av
