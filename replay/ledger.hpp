#pragma once

#include <span>
#include <vector>

#include "analysis/result_folder.hpp"
#include "replay/common_clock.hpp"
#include "replay/runner.hpp"

namespace a2av::replay {

/// Turns the ranks' own timings into samples, and keeps each rank's share for ranks.csv.
class Ledger {
 public:
  Ledger(std::span<const Plan> plans, std::span<const Setting> settings, const CommonClock& clock);

  /// Collective. One entry per sample or call of the task, at the root.
  std::vector<Measured> combine(const Task& task, std::span<const OwnTiming> timings);

  /// Collective. Per rank of the trace, then per setting, at the root.
  [[nodiscard]] std::vector<RankFigures> gather_ranks(std::span<const Id> host_of_rank) const;

 private:
  struct OwnSamples {
    std::vector<float> time;
    std::vector<float> wait;
    bool only_trials = true;
  };

  void keep(const Task& task, const OwnTiming& timing, double wait);

  std::span<const Plan> plans_;
  std::span<const Setting> settings_;
  const CommonClock& clock_;
  std::vector<std::vector<OwnSamples>> own_;  ///< per setting, then per kind of its plan
};

}  // namespace a2av::replay
