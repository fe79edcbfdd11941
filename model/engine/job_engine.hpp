#pragma once

#include <functional>

#include "core/result_format/result.hpp"
#include "core/trace/linked_steps.hpp"
#include "model/engine/costs.hpp"
#include "model/engine/wiring.hpp"

namespace a2av::model {

/// Where an excerpt of the timeline runs, and what its steps take there.
struct JobSetting {
  std::span<const HostId> host_of_rank;
  const Wiring* wiring = nullptr;
  std::span<const Reach> reaches;  ///< per host, of the point-to-point messages
  /// Per rank and site: its computing there over the recorded. The last is for an unknown site.
  std::span<const std::vector<float>> compute_ratios;
  /// Of a collective or an all-to-all call, once its members have come.
  std::function<double(const Step&)> seconds_of;
};

struct SimulatedRank {
  double seconds = 0;  ///< from its first step to its last
  std::array<double, played_parts> in_mpi{};
};

/// An excerpt's first step takes up the time before it.
inline std::int64_t beginning_ns(std::span<const Step> steps) {
  return steps.empty() || steps[0].kind.action != Action::poll ? 0 : steps[0].exit_ns - steps[0].computing_ns;
}

/// Its sends must be detached where it could deadlock otherwise.
std::vector<SimulatedRank> run_steps(const LinkedExcerpt& linked, const JobSetting& setting,
                                     const Parameters& parameters);

}  // namespace a2av::model
