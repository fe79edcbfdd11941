#pragma once

#include <string>

#include "model/fit/checks.hpp"

namespace a2av {

std::string calibration_text(const model::Calibration& calibration);
std::string checks_text(std::span<const model::Check> checks);
std::string calibration_json(const model::Calibration& calibration, std::span<const model::Check> checks);

/// "the model gives the trace's own run 61.0 s, where it took 60.2 s (1.01)"
std::string model_error_text(const model::FittedInput& own_run, bool fitted);

}  // namespace a2av
