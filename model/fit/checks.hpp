#pragma once

#include "model/fit/inputs.hpp"
#include "model/platform/platform_file.hpp"

// Predictions beside measured times.

namespace a2av::model {

/// The input's total, over the kinds that it has times for.
FittedInput set_beside(const FitInput& input, const Parameters& parameters);

/// Of a table's row, or of the total of a trace or a result.
struct Check {
  std::string input;
  TimesRow row;
  Estimate predicted{};
  std::string obstacle{};  ///< why there is none

  [[nodiscard]] bool holds() const { return predicted.low <= row.seconds && row.seconds <= predicted.high; }
};

std::vector<Check> checks_of(const FitSources& sources, const ParameterSets& platform);

/// Checks that differ only in their size.
struct CheckSummary {
  const Check* first = nullptr;
  std::size_t count = 0;
  std::size_t held = 0;  ///< by their range
  Estimate ratio{};      ///< predicted ÷ measured: the median, the least and the most
};
struct CheckSummaries {
  std::vector<CheckSummary> groups{};
  CheckSummary all{};      ///< that have a prediction
  double error = unknown;  ///< the median factor between predicted and measured
};
CheckSummaries summaries_of(std::span<const Check> checks);

}  // namespace a2av::model
