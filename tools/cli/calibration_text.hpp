#pragma once

#include <string>

#include "model/platform/platform_file.hpp"

namespace a2av {

std::string calibration_text(const model::Calibration& calibration);
std::string calibration_json(const model::Calibration& calibration);

/// "the model gives the trace's own run 61.0 s, where it took 60.2 s (1.01)"
std::string model_error_text(const model::FittedInput& own_run, bool fitted);

}  // namespace a2av
