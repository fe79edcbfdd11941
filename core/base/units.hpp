#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace a2av {

/// A finite number that fills the whole text.
std::optional<double> as_number(std::string_view text);

// Each parser throws an Error that quotes the text and says what is wrong with it.

double parse_number(std::string_view text);
/// A whole number from 0, exact to 64 bits. "1e6" and "1024.0" are whole.
std::uint64_t parse_count(std::string_view text);
/// Bytes: "4k" and "4KiB" are 4,096, "1MB" is 1,000,000.
std::uint64_t parse_size(std::string_view text);
/// Seconds: "50ms", "2min". A bare number is seconds.
double parse_time(std::string_view text);
/// "5%" and "5" are both 0.05.
double parse_percent(std::string_view text);
/// Comma-separated values, in which "A..B" stands for A, 2A, 4A, ... up to B.
std::vector<std::uint64_t> parse_sizes(std::string_view text);
std::vector<double> parse_numbers(std::string_view text);

/// "1,234,567"
std::string format_count(std::uint64_t count);
/// "1 rank", "1,024 ranks"
std::string count_of(std::uint64_t count, std::string_view noun);
/// Three significant digits: "1.50 MiB".
std::string format_bytes(double bytes);
/// Three significant digits: "75.7 ms". An unknown time, NaN, is "-".
std::string format_time(double seconds);
/// "2026-01-31 14:00:05 UTC"
std::string utc_date(std::int64_t unix_seconds);
/// Sixteen hexadecimal digits. It is text, because most JSON readers hold only 53 bits of a number.
std::string format_identity(std::uint64_t hash);
std::uint64_t parse_identity(std::string_view text);
/// Three significant digits, and no exponent: "0.00210", "1.00", "1120".
std::string format_ratio(double ratio);
/// "32.5%"
std::string format_percent(double fraction);

}  // namespace a2av
