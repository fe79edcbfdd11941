#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/quantile.hpp"

namespace a2av::report {

/// What a figure lies within: a 95% interval; or a range, if it is predicted.
struct Bounds {
  bool predicted = false;

  [[nodiscard]] std::string word() const { return predicted ? "range" : "95%"; }
  [[nodiscard]] std::string name() const { return predicted ? "range" : "95% interval"; }
};

/// As viewer/format.js has it, and "-" if it is unknown. `unit` is that of a `Series`, or "fine ratio".
std::string formatted(double value, std::string_view unit);
/// "1.20 ms to 1.31 ms"; in words if it is very wide, and "-" if there is none.
std::string interval_text(const Estimate& figure, std::string_view unit = "seconds");
/// "1.25 ms (95% interval: 1.20 ms to 1.31 ms)"
std::string with_interval(const Estimate& figure, Bounds bounds, std::string_view unit = "seconds");

/// " (range: 1.20 to 1.31)" for a ratio, or nothing
std::string bracketed(const Estimate& figure, Bounds bounds, std::string_view unit = "ratio");

/// "a, b and c"
std::string listed(std::vector<std::string> names);

template <class List>
auto first_of(const List& all, std::size_t count) {
  return std::span(all).first(std::min(count, all.size()));
}

}  // namespace a2av::report
