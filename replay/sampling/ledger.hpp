#pragma once

#include <map>
#include <span>
#include <vector>

#include "replay/experiments/condition.hpp"
#include "replay/sampling/task.hpp"
#include "result/result.hpp"

namespace a2av::replay {

/// What one rank spent in some calls, in seconds.
struct OwnCost {
  double spent = 0;
  double transfer = 0;
};

/// What the rounds so far say, over all ranks.
struct Standings {
  std::vector<Spent> spent;      ///< per sweep point, then per condition
  std::vector<Estimate> ratios;  ///< per condition, to the one that it is set beside
};

/// One rank's account of what it spent. Each round estimates the whole trace, and the intervals come from how
/// the rounds differ.
class Ledger {
 public:
  Ledger(std::span<const Condition> conditions, Id points);

  /// Call it for every task, on ranks that had no part in it too.
  void add(const Task& task, OwnCost cost);

  /// From the first `rounds`. The largest of each figure over all ranks goes to `standings_from`.
  [[nodiscard]] std::vector<double> figures(Id rounds) const;
  [[nodiscard]] Standings standings_from(std::span<const double> largest) const;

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
