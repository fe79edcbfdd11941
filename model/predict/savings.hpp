#pragma once

#include <optional>

#include "analysis/profile/findings.hpp"
#include "model/predict/picture.hpp"

namespace a2av::model {

/// The fitted model beside a trace's own times.
struct FittedView {
  struct Times {
    double measured = 0;
    Estimate modelled{};
  };

  Times total{};                  ///< the typical total
  std::vector<Times> patterns{};  ///< of a call; by id
  CallPicture as_it_is{};         ///< of the costliest kind of call, like the next
  CallPicture all_at_once{};
};

/// Fits the model to the trace's own times, and tries a few changes. None if it has no times to fit, or if
/// that would take more than a moment.
std::optional<PredictedSavings> savings_of(const Trace& trace, FittedView* view = nullptr);

}  // namespace a2av::model
