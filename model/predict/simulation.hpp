#pragma once

#include "analysis/experiments/design.hpp"
#include "core/result_format/result_folder.hpp"
#include "model/engine/wiring.hpp"
#include "model/platform/parameters.hpp"

namespace a2av::model {

struct Simulation {
  Design design;
  Result result;  ///< each case has its range in the place of an interval
  ResultDetail detail{};
  /// Of the first condition under today's Open MPI, if the platform's library is older and the answer hangs
  /// on it.
  std::optional<double> todays_total{};
};

/// What a replay with those options would give on the cluster. Under --explain it also tries what only a
/// model can.
Simulation simulate(const Workload& workload, DesignOptions options, Cluster cluster, const Wiring& wiring,
                    const ParameterSets& platform, double compute_ratio = 1);

}  // namespace a2av::model
