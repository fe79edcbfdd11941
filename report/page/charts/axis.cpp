#include "report/page/charts/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/quantile.hpp"
#include "core/base/units.hpp"
#include "report/document/words.hpp"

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
  // The ends are round only where that wastes little room.
  Axis axis{std::max(std::floor(least / step + 1e-9) * step, least - span / 20),
            std::min(std::ceil((least + span) / step - 1e-9) * step, least + span * 1.05)};
  for (auto i = std::llround(std::ceil(axis.from / step - 1e-9));
       i <= std::llround(std::floor(axis.to / step + 1e-9)); ++i)
    axis.ticks.push_back(static_cast<double>(i) * step);
  return axis;
}

Axis log_axis(double least, double most, std::string_view unit) {
  // Times go up by tens, or over a short reach by 1, 2 and 5. The others double.
  const double per_decade = unit != "seconds" ? std::log2(10) : most < 300 * least ? 3 : 1;
  const auto tick = [&](double index) {
    return unit == "seconds" ? round_step(0.9 * std::pow(10, index / per_decade)) : std::exp2(index);
  };
  double index = std::floor(std::log10(least) * per_decade) + 1;
  while (tick(index) > least * 1.0001) --index;
  std::vector ticks{tick(index)};
  while (ticks.back() < most * 0.9999) ticks.push_back(tick(++index));
  Axis axis{ticks.front(), ticks.back(), true};
  for (std::size_t i = 0; i < ticks.size(); i += 1 + ticks.size() / 9) axis.ticks.push_back(ticks[i]);
  return axis;
}

}  // namespace

std::string value_text(double value, std::string_view unit) {
  if (std::isnan(value)) return "–";
  if (unit == "bytes" || unit == "rate") return format_bytes(value) + (unit == "rate" ? "/s" : "");
  if (unit == "share") return format_percent(value);
  if (unit == "count") return format_count(static_cast<std::uint64_t>(value));
  if (unit == "ratio") return report::formatted(value, unit);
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
  Axis axis = spread > 0 && least > 1e-100 && most > spread * least && most < 1e100
                  ? log_axis(least, most, unit)
                  : linear_axis(least, most, unit);
  for (const double tick : axis.ticks) axis.labels.push_back(tick_text(tick, unit));
  return axis;
}

Axis axis_through(std::vector<double> values, std::string_view unit, double spread) {
  constexpr std::size_t most_values = 12;
  Axis axis = axis_over(values, unit, spread);
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() < 2 || values.size() > most_values) return axis;
  axis = {values.front(), values.back(), axis.log, values};
  for (const double tick : axis.ticks) axis.labels.push_back(tick_text(tick, unit));
  return axis;
}

}  // namespace a2av::figures
