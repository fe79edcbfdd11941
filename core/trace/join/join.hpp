#pragma once

#include <string>
#include <vector>

#include "core/trace/join/launches.hpp"

namespace a2av {

/// The trace may have no calls. Its notes then say what is known of why. It has about `most_spans` at most.
Trace join_logs(const LaunchLogs& launch, bool trust_senders, std::size_t most_spans = 50'000'000);

/// Whether it has neither calls nor a rest with a log of every rank.
bool is_empty(const Trace& trace);
/// Says that a joined trace has no calls, and why that may be.
std::string explain_no_calls(const Trace& trace);

}  // namespace a2av
