#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/launches/platform.hpp"

namespace a2av {

struct ScalingPoint {
  std::string name;  ///< the platform's
  Rank ranks = 0;
  std::size_t hosts = 0;
  double bytes = 0;  ///< of all calls
  Estimate time;     ///< the typical total
  /// Bytes per second and rank, over the same at the first point. With equal bytes that is strong scaling's
  /// efficiency, and with equal bytes per rank, weak scaling's.
  Estimate efficiency;
};

/// One trace on one platform, the fewest ranks first.
struct ScalingCurve {
  std::string trace;
  bool simulated = false;
  std::vector<ScalingPoint> points;
};

/// The platforms must differ in their rank counts.
ScalingCurve scaling_curve(std::vector<const Platform*> platforms);

/// The curves of two points or more. Results share one if they have the same processor and library, and their
/// traces have one origin, or names that differ only in digits.
std::vector<ScalingCurve> scaling_curves(std::span<const Platform> platforms);

bool on_one_curve(std::span<const ScalingCurve> curves, const Platform& a, const Platform& b);

}  // namespace a2av
