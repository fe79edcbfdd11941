#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "core/trace/join/rank_log.hpp"

namespace a2av {

/// Adds up the calls that were only counted and timed.
///
/// No rank leaves an MPI_Alltoall before the last has come, and the last waits for nobody. So a call's
/// shortest duration is its transfer, and the rest of each rank's is waiting. That needs no common clock.
class Tallies {
 public:
  /// `channels` gives the launch's number for each of the log's.
  void add(const RankLog& log, std::span<const Id> channels);
  /// Each is of the rank that spent longest in that function.
  [[nodiscard]] std::vector<Tally> longest() const;

 private:
  std::map<std::string, Tally> longest_;
  std::vector<TalliedCall> calls_of_longest_;
  std::vector<std::unordered_map<std::uint64_t, std::int64_t>> shortest_ns_;  ///< per channel, by sequence
};

}  // namespace a2av
