#pragma once

#include "core/trace/collectives.hpp"
#include "core/trace/rest_steps.hpp"

// The rest as patterns, for all that works on those.

namespace a2av {

/// What one turn of the step sends, in world ranks and in order. An empty message has 1 byte.
CollectiveRounds patterns_of(const RestStep& step, const Rest& rest, Collectives rules);

/// Appends that many calls of a new pattern on the trace's last communicator, as a neighbourhood collective.
void add_sparse_calls(Trace& trace, std::vector<Cell> cells, std::uint64_t calls, bool on_device = false);
/// A trace with no calls yet, and one communicator of all ranks.
Trace blank_trace(Rank ranks);

/// The point-to-point messages as a trace of their own, on the same hosts. Its calls are the phases, or
/// without a timeline the messages by their size. Throws an Error if there are none.
Trace point_to_point_trace(const Trace& trace);
/// The all-to-all calls and the phases together, in order, without times. Throws an Error without a timeline.
Trace calls_and_phases(const Trace& trace);
/// For a trace without calls: the same, or failing that its collectives' messages. The rest stays with it.
/// Unless `in_order`, the timeline is passed over.
Trace stand_in_for(const Trace& trace, bool in_order = true);
/// What a call of such a trace stands for, in the place of a function's name. Empty for any other.
std::string traffic_name(const Trace& trace, const Call& call);
inline constexpr std::string_view stand_in_note =
    "the application made no all-to-all calls, so the patterns are those of its other messages";

/// The calls and the rest together, for weighing loads: a pattern of the rest is one call with the bytes of
/// all.
Trace all_traffic(const Trace& trace);
inline bool has_rest_traffic(const Trace& trace) { return trace.rest && trace.rest->has_traffic(); }

}  // namespace a2av
