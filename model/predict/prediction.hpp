#pragma once

#include <span>
#include <vector>

#include "analysis/statistics/ranges.hpp"
#include "model/engine/scenario.hpp"

namespace a2av::model {

/// A scenario under each of a platform's parameter sets, the best first.
struct Prediction {
  std::vector<std::vector<CallTimes>> sets;  ///< each per kind
  std::vector<double> totals{};              ///< per set, like the transfers
  std::vector<double> transfers{};
  std::vector<bool> simulated{};     ///< per kind; the others have the times of one like them
  std::vector<double> rank_times{};  ///< of the best set: the sum of weight × exit - entry, like the waits
  std::vector<double> rank_waits{};
};

/// Without those of its alternatives that would take too long on a scenario of that `work`.
ParameterSets affordable(ParameterSets platform, double work);

/// For another placement than the usual one. That also changes which ranks share a socket, which the model
/// does not know. So two of the alternatives get a lower and a higher rate within a node.
/// It adds sets, and so can only widen a range.
ParameterSets with_unknown_sockets(ParameterSets platform);

/// With `each_kind`, no batch stands for another unless that would take too long.
Prediction predict(const Scenario& scenario, const ParameterSets& platform, bool each_kind = false);

}  // namespace a2av::model
