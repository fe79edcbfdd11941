#include "report/document/words.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av::report {

std::string formatted(double value, std::string_view unit) {
  if (!std::isfinite(value)) return "-";
  if (unit == "seconds") return format_time(value);
  if (unit == "bytes") return format_bytes(value);
  if (unit == "rate") return format_bytes(value) + "/s";
  if (unit == "count") return format_count(static_cast<std::uint64_t>(std::clamp(value, 0.0, 0x1p63)));
  if (unit.ends_with("ratio") && value >= 9.995) return format_ratio(value);
  if (unit == "ratio") return fmt::format("{:.2f}", value);
  if (unit == "fine ratio") return fmt::format("{:.3f}", value);
  if (unit != "share") return fmt::format("{:.12g}", value);
  // A share that is tiny is the very news, so it keeps a digit.
  const double size = std::abs(value);
  return size > 1e-9 && size < 0.001
             ? fmt::format("{:.{}f}%", 100 * value, static_cast<int>(std::ceil(-std::log10(100 * size))))
             : format_percent(value);
}

std::string interval_text(const Estimate& figure, std::string_view unit) {
  // Such an interval does not tell even the order of magnitude. That of a saving may reach below 0.
  const bool says_nothing = unit == "share" ? std::isnan(figure.low) && !std::isnan(figure.high)
                                            : figure.high > 100 * figure.low &&
                                                  (unit != "seconds" || figure.high > 10 * figure.value);
  // One of its ends may still settle a verdict.
  if (says_nothing && unit.ends_with("ratio") && figure.low > 1)
    return "above " + formatted(figure.low, unit);
  if (says_nothing && unit.ends_with("ratio") && figure.high < 1)
    return "below " + formatted(figure.high, unit);
  if (says_nothing) return unit == "share" ? "up to " + formatted(figure.high, unit) : "very wide";
  return figure.low < figure.high ? formatted(figure.low, unit) + " to " + formatted(figure.high, unit) : "-";
}

std::string bracketed(const Estimate& figure, Bounds bounds, std::string_view unit) {
  const std::string interval = interval_text(figure, unit);
  return interval == "-" ? "" : fmt::format(" ({}: {})", bounds.name(), interval);
}

std::string with_interval(const Estimate& figure, Bounds bounds, std::string_view unit) {
  return formatted(figure.value, unit) + bracketed(figure, bounds, unit);
}

std::string listed(std::vector<std::string> names) {
  constexpr std::size_t most = 8;
  if (const std::size_t count = names.size(); count > most) {
    names.resize(most - 1);
    names.push_back(fmt::format("{} more", count - names.size()));
  }
  return names.size() < 2 ? join(names, "")
                          : join(std::span(names).first(names.size() - 1), ", ") + " and " + names.back();
}

}  // namespace a2av::report
