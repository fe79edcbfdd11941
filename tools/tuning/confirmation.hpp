#pragma once

#include "analysis/compare/comparison.hpp"
#include "tools/tuning/settings.hpp"

namespace a2av::tuning {

/// One run of the application, in seconds. The first two come from its capture.
struct RunTimes {
  double run = unknown;
  double transfer = unknown;  ///< the typical total
  double command = unknown;
};

/// What settings did to the real application. In each ratio, the baseline is without them.
struct Confirmation {
  std::vector<RunTimes> with;
  std::vector<RunTimes> without;
  Ratio run{};
  Ratio transfer{};
  bool of_command = false;  ///< capture did not see the run, so `run` is that of the whole command
  std::vector<std::string> warnings{};
};

/// Runs the application under capture, `pairs` times with the settings and as often without, in turns. Throws
/// an Error if a run fails.
Confirmation confirm(const launch::Launch& launch, const Settings& settings, std::uint64_t pairs,
                     const std::string& work_folder);

/// Fills in the ratios, from each run with the settings ÷ the run after it.
void judge(Confirmation& confirmation);

}  // namespace a2av::tuning
