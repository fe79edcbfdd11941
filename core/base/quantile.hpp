#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace a2av {

/// A figure that was not measured, or is withheld. It is "-" in tables, empty in CSV and null in JSON.
inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// A figure with its 95% interval, whose ends are `unknown` if the data cannot give one.
struct Estimate {
  double value = unknown;
  double low = unknown;
  double high = unknown;
};

inline Estimate inverse(const Estimate& ratio) { return {1 / ratio.value, 1 / ratio.high, 1 / ratio.low}; }

/// The median of the known values, or `unknown` if there are none.
inline double median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return unknown;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

}  // namespace a2av
