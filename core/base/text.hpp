#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace a2av {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);

/// Every part, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The runs of characters that are not among `separators`.
std::vector<std::string_view> words(std::string_view text, std::string_view separators = " \t\r\n");
std::string join(std::span<const std::string> parts, std::string_view separator);

/// The first line, with each run of blanks as one space.
std::string first_line(std::string_view text);

/// Control characters, except those `kept`, become '?', so that text from a file cannot drive a terminal.
std::string printable(std::string_view text, std::string_view kept = {});
/// Bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view text);
/// In quotes and cut to a length that fits a message.
std::string excerpt(std::string_view text);
/// The words as a line that a POSIX shell reads back as the same words.
std::string shell_line(std::span<const std::string> arguments);
/// The arguments of a line that `shell_line` wrote.
std::vector<std::string> shell_words(std::string_view line);

/// "0-3,8", ending in "..." after `most` ranges.
std::string format_ranges(std::span<const std::uint32_t> numbers, std::size_t most = SIZE_MAX);
/// The inverse of `format_ranges`. Fails if a number, or their count, reaches `limit`.
std::vector<std::uint32_t> parse_ranges(std::string_view text, std::uint32_t limit);

/// Walks the lines of a text, whichever of LF, CRLF and CR ends them.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}
  bool next();
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
};

/// Calls `visit` with each line, trimmed, and then `at_end`. An Error gets `name` and the line put in front.
void for_each_line(std::string_view text, std::string_view name,
                   const std::function<void(std::string_view)>& visit,
                   const std::function<void()>& at_end = {});

}  // namespace a2av
