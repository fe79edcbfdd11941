#pragma once

#include "core/trace/join/rank_log.hpp"

namespace a2av {

/// The logs of one launch, by rank. The first has been read.
using LaunchLogs = std::vector<LogHeader>;

/// In the folder, and in those of its hosts. They are sorted.
std::vector<std::string> find_rank_logs(const std::string& folder);

/// Sorts logs into launches, oldest first. If their names show one whole launch, it opens only the first.
std::vector<LaunchLogs> sort_into_launches(const std::vector<std::string>& paths);
/// The same, whatever their names.
std::vector<LaunchLogs> sort_by_headers(const std::vector<std::string>& paths);

std::string date_of(const LogHeader& header);
/// "4 ranks of ./wrf.exe, 2026-01-31 14:00:05 UTC"
std::string describe_launch(const LaunchLogs& launch);

}  // namespace a2av
