#pragma once

#include <string>
#include <vector>

namespace a2av::figures {

/// As the page writes a value of a column with that unit.
std::string value_text(double value, std::string_view unit);

struct Axis {
  double from = 0;
  double to = 1;
  bool log = false;
  std::vector<double> ticks{};
  std::vector<std::string> labels{};

  /// From 0 to 1, and beyond for a value that it does not reach.
  [[nodiscard]] double at(double value) const;
};

/// It is logarithmic where the largest value is more than `spread` times the least, which is above 0.
Axis axis_over(const std::vector<double>& values, std::string_view unit, double spread = 0);

/// The same, but where the values are few, each has a tick, and no other has.
Axis axis_through(std::vector<double> values, std::string_view unit, double spread);

/// 1, 2 or 5 times a power of ten, and at least `rough`.
double round_step(double rough);

}  // namespace a2av::figures
