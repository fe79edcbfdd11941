#include "core/base/units.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <ctime>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace a2av {
namespace {

struct Quantity {
  std::string_view number;
  std::string unit;
};

Quantity split_unit(std::string_view text) {
  text = trim(text);
  const std::size_t end = text.find_last_of("0123456789.") + 1;
  if (end == 0) fail("{} is not a number", excerpt(text));
  return {text.substr(0, end), lowercase(trim(text.substr(end)))};
}

/// Works on the decimal digits, because a double cannot hold every 64-bit count.
std::uint64_t whole_value(std::string_view text) {
  const std::size_t e = text.find_first_of("eE");
  const std::string_view mantissa = text.substr(0, e);
  const std::size_t point = mantissa.find('.');
  std::string digits;
  std::ranges::copy_if(mantissa, std::back_inserter(digits), [](char c) { return c >= '0' && c <= '9'; });
  double exponent = e == std::string_view::npos ? 0 : parse_number(text.substr(e + 1));
  if (point != std::string_view::npos) exponent -= static_cast<double>(mantissa.size() - point - 1);
  for (; !digits.empty() && digits.back() == '0'; ++exponent) digits.pop_back();
  if (digits.empty()) return 0;
  if (exponent < 0) fail("{} is not a whole number", excerpt(text));
  digits.append(static_cast<std::size_t>(std::min(exponent, 20.0)), '0');
  std::uint64_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc{}) {
    fail("{} is too large", excerpt(text));
  }
  return value;
}

template <class T>
std::vector<T> parse_list(std::string_view text, T (*parse)(std::string_view)) {
  std::vector<T> values;
  for (const std::string_view item : split(text, ',')) {
    const std::size_t dots = item.find("..");
    T value = parse(item.substr(0, dots));
    values.push_back(value);
    if (dots == std::string_view::npos) continue;
    const T last = parse(item.substr(dots + 2));
    if (value <= 0 || last < value)
      fail("{} must double from a value above 0 up to a larger one", excerpt(item));
    while (value <= last / 2) values.push_back(value *= 2);
  }
  return values;
}

std::string three_digits(double value, std::string_view unit) {
  const double size = std::abs(value);
  const int decimals = static_cast<int>(size < 9.995) + static_cast<int>(size < 99.95);
  return fmt::format("{:.{}f} {}", value, decimals, unit);
}

}  // namespace

std::optional<double> as_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

double parse_number(std::string_view text) {
  const auto value = as_number(text);
  if (!value) fail("{} is not a number", excerpt(text));
  return *value;
}

std::uint64_t parse_count(std::string_view text) {
  text = trim(text);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size()) return value;
  if (parse_number(text) < 0) fail("{} is negative", excerpt(text));
  return whole_value(text);
}

std::uint64_t parse_size(std::string_view text) {
  auto [number, unit] = split_unit(text);
  for (const std::string_view word : {"bytes", "byte"}) {
    if (unit.ends_with(word)) unit.resize(unit.size() - word.size() + 1);
  }
  if (unit.empty() || unit == "b") return parse_count(number);
  const std::size_t power = std::string_view("kmgtp").find(unit[0]);
  const std::string suffix = unit.substr(1);
  if (power == std::string_view::npos ||
      !(suffix.empty() || suffix == "i" || suffix == "ib" || suffix == "b")) {
    fail("{} is not a size such as 512, 4KiB or 1MB", excerpt(text));
  }
  const double bytes =
      parse_number(number) * std::pow(suffix == "b" ? 1000.0 : 1024.0, static_cast<double>(power + 1));
  if (bytes < 0) fail("{} is negative", excerpt(text));
  if (bytes >= 0x1p63) fail("{} is too large", excerpt(text));
  return static_cast<std::uint64_t>(std::llround(bytes));
}

double parse_time(std::string_view text) {
  struct Unit {
    std::string_view names;
    double seconds;
  };
  // The micro sign and the Greek mu look alike.
  static constexpr auto units = std::to_array<Unit>(
      {{"ns nsec nsecs nanosecond nanoseconds", 1e-9},
       {"us \u00b5s \u03bcs usec \u00b5sec \u03bcsec usecs microsecond microseconds", 1e-6},
       {"ms msec msecs millisecond milliseconds", 1e-3},
       {"s sec secs second seconds", 1},
       {"m min mins minute minutes", 60},
       {"h hr hrs hour hours", 3600}});
  const Quantity quantity = split_unit(text);
  const auto* unit = std::ranges::find_if(units, [&](const Unit& each) {
    return std::ranges::count(words(each.names), quantity.unit.empty() ? "s" : quantity.unit) > 0;
  });
  if (unit == units.end()) fail("{} is not a time such as 50ms, 60s or 2min", excerpt(text));
  const double seconds = parse_number(quantity.number) * unit->seconds;
  if (seconds < 0) fail("{} is negative", excerpt(text));
  if (seconds > 1e9) fail("{} is too long", excerpt(text));
  return seconds;
}

double parse_percent(std::string_view text) {
  const auto [number, unit] = split_unit(text);
  const double percent = parse_number(number);
  if (!(unit.empty() || unit == "%") || percent < 0) fail("{} is not a percentage such as 5%", excerpt(text));
  return percent / 100;
}

std::vector<std::uint64_t> parse_sizes(std::string_view text) { return parse_list(text, parse_size); }
std::vector<double> parse_numbers(std::string_view text) { return parse_list(text, parse_number); }

std::string format_count(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t at = text.size(); at > 3;) text.insert(at -= 3, ",");
  return text;
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  const std::string_view ending = noun.ends_with("ch") || noun.ends_with("ss") ? "es" : "s";
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : ending);
}

std::string format_bytes(double bytes) {
  if (bytes < 1023.5) return fmt::format("{:.0f} B", bytes);
  for (const char* unit : {"KiB", "MiB", "GiB", "TiB", "PiB"}) {
    bytes /= 1024;
    if (bytes < 1023.5) return three_digits(bytes, unit);
  }
  return three_digits(bytes / 1024, "EiB");
}

std::string format_time(double seconds) {
  if (std::isnan(seconds)) return "-";
  const double size = std::abs(seconds);
  if (size == 0) return "0 s";
  if (size < 999.5e-9) return fmt::format("{:.0f} ns", seconds * 1e9);
  if (size < 999.5e-6) return three_digits(seconds * 1e6, "us");
  if (size < 999.5e-3) return three_digits(seconds * 1e3, "ms");
  return three_digits(seconds, "s");
}

std::string utc_date(std::int64_t unix_seconds) {
  const std::time_t time = unix_seconds;
  std::tm parts{};
  std::array<char, 64> text{};
  gmtime_r(&time, &parts);
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T UTC", &parts)};
}

std::string format_identity(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

std::uint64_t parse_identity(std::string_view text) {
  std::uint64_t hash = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), hash, 16).ec != std::errc{})
    fail("{} is not an identity", excerpt(text));
  return hash;
}

std::string format_ratio(double ratio) {
  if (ratio >= 999.5 && ratio < 1e18) {
    const double unit = std::pow(10, std::floor(std::log10(ratio)) - 2);
    return format_count(static_cast<std::uint64_t>(std::round(ratio / unit) * unit));
  }
  const double magnitude = ratio > 0 && std::isfinite(ratio) ? std::floor(std::log10(ratio / 0.9995)) : 0;
  return fmt::format("{:.{}f}", ratio, std::max(0, 2 - static_cast<int>(magnitude)));
}

std::string format_percent(double fraction) {
  return std::isnan(fraction) ? "-"
                              : fmt::format("{:.1f}%", std::abs(fraction) < 0.0005 ? 0 : fraction * 100);
}

}  // namespace a2av
