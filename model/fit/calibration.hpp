#pragma once

#include "model/fit/inputs.hpp"
#include "model/platform/platform_file.hpp"

namespace a2av::model {

/// Of one simulation of a call, as `Scenario::work` counts it. A fit makes several hundred.
inline constexpr double max_fitted_work = 4e7;

/// The work of the input's largest call.
double fitted_work(const FitInput& input);

bool has_times_to_fit(const FitInput& input);

/// Fits the parameters to all inputs together. An input that does not name its library gets the algorithm
/// that fits best.
Calibration calibrate(const FitSources& sources, const Parameters& defaults = {});

}  // namespace a2av::model
