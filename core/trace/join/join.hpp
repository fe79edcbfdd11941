#pragma once

#include <string>
#include <vector>

#include "core/trace/join/rank_log.hpp"

namespace a2av {

/// The logs of one launch, by rank.
using LaunchLogs = std::vector<LogHeader>;

std::vector<std::string> find_rank_logs(const std::string& folder);

/// Sorts logs into launches, oldest first.
std::vector<LaunchLogs> sort_into_launches(const std::vector<std::string>& paths);

/// "4 ranks of ./wrf.exe, 2026-01-31 14:00:05 UTC"
std::string describe_launch(const LaunchLogs& launch);

/// The trace may have no calls. Its notes then say what is known of why.
Trace join_logs(const LaunchLogs& launch, bool trust_senders);

/// Whether it has neither calls nor a rest with a log of every rank.
bool is_empty(const Trace& trace);
/// Says that a joined trace has no calls, and why that may be.
std::string explain_no_calls(const Trace& trace);

}  // namespace a2av
