#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/trace/trace.hpp"

namespace a2av {

inline constexpr std::size_t max_sweep_points = 10'000;

struct Axis {
  std::string name;
  std::vector<double> values;
};

using Point = std::map<std::string, double>;

/// Every combination of the axes, the last fastest, one after another in one labelled trace.
/// All the traces that `make` returns must have the same groups and communicators.
Trace sweep(const std::vector<Axis>& axes, const std::function<Trace(const Point&)>& make);

}  // namespace a2av
