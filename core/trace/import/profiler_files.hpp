#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/trace/trace.hpp"

// One reader for each kind of file that collective_profiler writes (its format 9). A file belongs to the
// lead rank of some communicators, and numbers calls as that rank counted them.

namespace a2av::profiler {

using CallNumbers = std::vector<std::uint32_t>;

/// One matrix, in communicator ranks and in bytes, as the file's rows have it.
struct Counts {
  Rank ranks = 0;
  std::vector<Cell> cells{};
  CallNumbers calls{};
  bool of_alltoall = false;  ///< each row has one count, for every peer
};

/// send-counters.* or recv-counters.*
std::vector<Counts> read_counters(const std::string& path);

struct CallCounts {
  Counts sent;
  Counts received;
};
/// counts.rankR_callN.md
CallCounts read_call_counts(const std::string& path);

struct RankLocation {
  CallNumbers calls;
  Group ranks;
  std::vector<std::string> hosts;  ///< per rank of the communicator
};
std::vector<RankLocation> read_locations(const std::string& path);

/// Nanoseconds per rank of the communicator, by call. The last call may be cut short.
std::map<std::uint32_t, std::vector<std::int64_t>> read_times(const std::string& path);

struct Backtrace {
  Site site;
  std::map<Rank, CallNumbers> calls;  ///< by lead rank
};
Backtrace read_backtrace(const std::string& path, Rank lead);

}  // namespace a2av::profiler
