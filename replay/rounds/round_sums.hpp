#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/experiments/condition.hpp"
#include "analysis/statistics/largest_rank.hpp"
#include "core/result_format/result.hpp"
#include "replay/rounds/task.hpp"

namespace a2av::replay {

/// What one rank spent in some calls, in seconds.
struct OwnCost {
  double spent = 0;
  double transfer = 0;
};

/// One process's own exit - entry and wait.
struct ProcessTimes {
  double time = 0;
  double wait = 0;
};

/// What the rounds so far say, over all ranks.
struct RoundEstimates {
  std::vector<Spent> spent;      ///< per sweep point, then per condition
  std::vector<Estimate> ratios;  ///< per condition, to the one that it is set beside
};

/// What one rank spent in each round. Each round estimates the whole trace.
class RoundSums {
 public:
  RoundSums(std::span<const Condition> conditions, Id points);

  /// Call it for every task, on ranks that had no part in it too.
  void add(const Task& task, OwnCost cost);

  /// From the first `rounds`. All ranks call it together.
  [[nodiscard]] RoundEstimates estimates(Id rounds, const TakeLargest& take_largest) const;
  /// Its own, over all sweep points.
  [[nodiscard]] OwnCost mean(Id condition, Id rounds) const;

 private:
  /// Per round, from the first. A kind that is repeated on its own may stop before the others.
  using Account = std::vector<OwnCost>;

  /// Per round, what the whole point cost.
  [[nodiscard]] std::vector<double> series(Id point, Id condition, Id rounds, double OwnCost::*field) const;
  [[nodiscard]] std::vector<double> series(Id condition, Id rounds, double OwnCost::*field) const;

  std::span<const Condition> conditions_;
  Id points_;
  std::vector<std::map<Id, Account>> accounts_;  ///< per point and condition, then by kind, or one for all
};

}  // namespace a2av::replay
