#pragma once

#include <optional>

#include "analysis/profile/findings.hpp"

namespace a2av::model {

/// Fits the model to the trace's own times, and tries a few changes. None if it has no times to fit, or if
/// that would take more than a moment.
std::optional<PredictedSavings> savings_of(const Trace& trace);

}  // namespace a2av::model
