#pragma once

#include "analysis/compare/comparison.hpp"
#include "analysis/compare/whole_job.hpp"
#include "analysis/series/scaling.hpp"

namespace a2av {

struct ComparedPair {
  const Platform& baseline;
  const Platform& other;
  std::optional<Comparison> comparison{};  ///< none for a job without all-to-all calls
  bool on_curve = false;                   ///< they differ in their ranks, and so get no verdict
  std::optional<WholeJob> job{};           ///< with --application, or where the baseline is the trace
};

/// All that `a2av compare` says.
struct Comparisons {
  const Platform& baseline;  ///< if the baseline has several rank counts, the least
  std::vector<ComparedPair> pairs{};
  std::vector<ScalingCurve> curves{};
  double threshold = 0;
  std::vector<Ranked> ranking{};
};

}  // namespace a2av
