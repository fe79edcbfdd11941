#pragma once

#include <span>

#include "analysis/experiments/condition.hpp"
#include "core/result_format/explanation.hpp"
#include "core/trace/trace.hpp"

namespace a2av {

/// The same calls and timings with other matrices. `even_links` takes from a slow host's off-node messages
/// as much as its link falls short, so that they last as long as on a sound one.
Trace with_part(const Trace& trace, TrafficPart part, std::span<const HostId> host_of_rank,
                std::span<const HostRates> shortfalls);

}  // namespace a2av
