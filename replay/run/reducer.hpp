#pragma once

#include <span>
#include <vector>

#include "replay/rounds/round_sums.hpp"
#include "replay/run/common_clock.hpp"
#include "replay/run/runner.hpp"

namespace a2av::replay {

/// Turns the processes' own timings into samples, and keeps each one's account of them.
class Reducer {
 public:
  Reducer(std::span<const Plan> plans, std::span<const Condition> conditions, Id points,
          const CommonClock& clock);

  /// Collective. One entry per sample or call of the task, at the root.
  std::vector<Measured> reduce(const Task& task, std::span<const OwnTiming> timings);

  /// Collective. From the first `rounds`, at the root.
  [[nodiscard]] RoundEstimates estimates(Id rounds) const;
  /// Collective. Per process, then per condition, at the root. Where calls were `drawn` they are what it
  /// spent.
  [[nodiscard]] std::vector<ProcessTimes> gather_times(Id rounds, bool drawn) const;

 private:
  struct OwnSamples {
    std::vector<float> time;
    std::vector<float> wait;
    bool in_reserve = true;  ///< they are trials or missed starts, and give way to the first real sample
  };

  void keep(const Task& task, const OwnTiming& timing, double wait, bool missed);

  std::span<const Plan> plans_;
  std::span<const Condition> conditions_;
  const CommonClock& clock_;
  std::vector<std::vector<OwnSamples>> own_;  ///< per condition, then per kind of its plan
  RoundSums sums_;
};

}  // namespace a2av::replay
