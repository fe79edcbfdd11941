#pragma once

// What several commands' JSON has. It includes a heavy header.
#include <span>

#include "analysis/compare/differences.hpp"
#include "analysis/series/scaling.hpp"
#include "core/base/json.hpp"

namespace a2av::report {

Json differences_json(std::span<const Difference> differences);
Json scaling_point_json(const ScalingPoint& point);
Json scaling_json(std::span<const ScalingCurve> curves);

}  // namespace a2av::report
