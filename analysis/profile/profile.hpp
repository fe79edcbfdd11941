#pragma once

#include <string>
#include <vector>

#include "analysis/profile/breakdown.hpp"
#include "analysis/profile/cost.hpp"
#include "analysis/profile/pattern_metrics.hpp"
#include "core/trace/call_times.hpp"
#include "core/trace/portions.hpp"

// Everything that `a2av info` and the tables say about a trace, worked out once.

namespace a2av {

struct PatternProfile {
  Id id = 0;
  std::uint64_t weight = 0;
  PatternMetrics metrics;
  std::vector<std::string> forms{};
  CallTimes median{};
  std::uint64_t timed_calls = 0;
  double byte_share = 0;
  double time_share = unknown;  ///< of the sum of all calls' times

  [[nodiscard]] Bytes total_bytes() const { return weight * metrics.bytes; }
};

/// The times of a rank, or of a host's ranks together.
struct Lateness {
  std::uint64_t ordered_calls = 0;  ///< in which it is known who came last
  std::uint64_t last = 0;
  double late = 0;  ///< summed over the calls where it was last: how long after the first it came
  double time = 0;  ///< for a host, as `node_portions` has it, like the wait
  double wait = 0;  ///< over the ordered calls
};

struct SiteProfile {
  Id site = 0;
  std::uint64_t calls = 0;
  Bytes bytes = 0;
  double time = unknown;
};

struct CohortProfile {
  Id id = 0;
  std::string form{};
  std::uint64_t calls = 0;
  std::uint64_t patterns = 0;
  Id heaviest = 0;  ///< its heaviest pattern
  Rank ranks = 0;
  Bytes least_bytes = UINT64_MAX;  ///< of a call
  Bytes most_bytes = 0;
  double byte_share = 0;
  double imbalance = 0;  ///< the larger of a call's two, averaged over the calls
  CallTimes median{};
  double time_share = unknown;  ///< of the sum of all calls' times
};

struct Profile {
  Bytes total_bytes = 0;
  std::vector<PatternProfile> patterns;  ///< heaviest first
  Bytes to_self = 0;
  std::optional<Bytes> on_node;
  std::optional<Bytes> off_node;

  std::vector<CohortProfile> cohorts;  ///< heaviest first
  bool varied = false;                 ///< its cohorts say more than its patterns

  Cost cost;
  std::optional<Breakdown> breakdown;
  double waiting_share = unknown;  ///< of all ranks' time in the calls
  std::optional<std::uint64_t> page_faults;
  double faulted_share = unknown;  ///< of the bytes, that those stand for
  CallTimes total;                 ///< per rank the sum of weight × median, then the largest rank
  double clock_error = 0;
  std::vector<Lateness> ranks;  ///< empty without timings
  std::vector<Lateness> hosts;
  std::vector<Id> last_ranks;  ///< those that were ever last, most often first
  std::vector<Id> last_hosts;
  std::vector<SiteProfile> sites;  ///< costliest first
};

Profile profile_of(const Trace& trace);

/// Each rank's bytes and times over the whole trace.
std::vector<Portion> rank_portions(const Trace& trace, const Profile& profile);

}  // namespace a2av
