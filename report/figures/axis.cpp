#include "report/figures/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"
#include "base/units.hpp"

namespace a2av::figures {
namespace {

constexpr double most_ticks = 6;

/// Without the zeros at the end of its number.
std::string tick_text(double value, std::string_view unit) {
  std::string text = value == 0 ? "0" : value_text(value, unit);
  const std::size_t point = text.find('.');
  if (point == std::string::npos) return text;
  const std::size_t end = std::min(text.find_first_not_of("0123456789", point + 1), text.size());
  const std::size_t last = text.find_last_not_of('0', end - 1);
  const std::size_t cut = last == point ? point : last + 1;
  return text.erase(cut, end - cut);
}

Axis linear_axis(double least, double most, std::string_view unit) {
  const double span = most > least ? most - least : most != 0 ? std::abs(most) : 1;
  const double multiple =
      unit == "bytes" || unit == "rate" ? std::exp2(10 * std::max(0.0, std::floor(std::log2(span) / 10))) : 1;
  const double step = std::max(round_step(span / multiple / most_ticks) * multiple,
                               unit == "count" || unit == "bytes" ? 1.0 : 0);
  Axis axis{std::floor(least / step + 1e-9) * step, std::ceil((least + span) / step - 1e-9) * step};
  for (auto i = std::llround(axis.from / step); i <= std::llround(axis.to / step); ++i)
    axis.ticks.push_back(static_cast<double>(i) * step);
  return axis;
}

Axis log_axis(double least, double most, std::string_view unit) {
  const double base = unit == "seconds" ? 10 : 2;
  const auto first = std::llround(std::floor(std::log(least) / std::log(base) + 1e-9));
  const auto last = std::llround(std::ceil(std::log(most) / std::log(base) - 1e-9));
  Axis axis{std::pow(base, first), std::pow(base, last), true};
  for (auto power = first; power <= last; power += 1 + (last - first) / 8)
    axis.ticks.push_back(std::pow(base, power));
  return axis;
}

}  // namespace

std::string value_text(double value, std::string_view unit) {
  if (std::isnan(value)) return "–";
  if (unit == "bytes" || unit == "rate") return format_bytes(value) + (unit == "rate" ? "/s" : "");
  if (unit == "share") return format_percent(value);
  if (unit == "count") return format_count(static_cast<std::uint64_t>(value));
  if (unit == "ratio") return fmt::format("{:.2f}", value);
  if (unit != "seconds") return fmt::format("{:.9g}", value);
  std::string text = format_time(value);
  return text.ends_with(" us") ? text.replace(text.size() - 2, 1, "µ") : text;
}

double round_step(double rough) {
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double step : {1, 2, 5}) {
    if (step * power >= rough * 0.999) return step * power;
  }
  return 10 * power;
}

double Axis::at(double value) const {
  return log ? std::log(std::max(value, from / 2) / from) / std::log(to / from)
             : (value - from) / (to - from);
}

Axis axis_over(const std::vector<double>& values, std::string_view unit, double spread) {
  double least = unknown;
  double most = unknown;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    least = std::fmin(least, value);
    most = std::fmax(most, value);
  }
  if (std::isnan(least)) return {};
  Axis axis = spread > 0 && least > 0 && most > spread * least ? log_axis(least, most, unit)
                                                               : linear_axis(least, most, unit);
  for (const double tick : axis.ticks) axis.labels.push_back(tick_text(tick, unit));
  return axis;
}

}  // namespace a2av::figures
