#pragma once

#include "model/fit/inputs.hpp"

// Which figures of a trace or a result the fit aims at.

namespace a2av::model {

using Figure = double (*)(const ObservedCall&);

struct Target {
  Id call = 0;  ///< among its batch's
  Figure figure = nullptr;
  double seconds = 0;
  double weight = 0;
};

struct FittedBatch {
  const FitInput* input = nullptr;
  const Scenario* scenario = nullptr;
  const Batch* batch = nullptr;
  double seconds = 0;  ///< of all the calls that it stands for
  std::vector<Target> targets{};
};

std::vector<FittedBatch> fitted_batches(const FitInput& input);

}  // namespace a2av::model
