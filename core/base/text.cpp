#include "core/base/text.hpp"

#include <algorithm>
#include <cctype>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace a2av {

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (;;) {
    const std::size_t end = text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, at);
    parts.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) result += separator;
    result += parts[i];
  }
  return result;
}

std::string first_line(std::string_view text) {
  const auto parts = words(text.substr(0, text.find('\n')));
  return join(std::vector<std::string>(parts.begin(), parts.end()), " ");
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80 && byte < 0xA0 && result.ends_with('\xC2')) {  // U+0080 to U+009F
      result.back() = '?';
    } else {
      result += (byte < 0x20 || byte == 0x7f) && kept.find(c) == std::string_view::npos ? '?' : c;
    }
  }
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 60;
  return fmt::format("'{}{}'", printable(text.substr(0, most)), text.size() > most ? "..." : "");
}

std::string shell_line(std::span<const std::string> arguments) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  std::vector<std::string> quoted;
  for (const std::string& word : arguments) {
    if (!word.empty() && std::ranges::all_of(word, plain)) {
      quoted.push_back(word);
      continue;
    }
    std::string text = "'";
    for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    quoted.push_back(text + "'");
  }
  return join(quoted, " ");
}

std::vector<std::string> shell_words(std::string_view line) {
  std::vector<std::string> found(line.empty() ? 0 : 1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\'') {
      quoted = !quoted;
    } else if (line[at] == ' ' && !quoted) {
      found.emplace_back();
    } else {
      found.back() += line[line[at] == '\\' && !quoted && at + 1 < line.size() ? ++at : at];
    }
  }
  return found;
}

std::string format_ranges(std::span<const std::uint32_t> numbers, std::size_t most) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0; first < numbers.size();) {
    if (ranges.size() == most) return join(ranges, ",") + ",...";
    std::size_t last = first;
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(last == first ? std::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
    first = last + 1;
  }
  return join(ranges, ",");
}

std::vector<std::uint32_t> parse_ranges(std::string_view text, std::uint32_t limit) {
  std::vector<std::uint32_t> numbers;
  for (const std::string_view range : words(text, ", \t\r")) {
    const std::size_t dash = range.find('-');
    const std::uint64_t first = parse_count(range.substr(0, dash));
    const std::uint64_t last = dash == std::string_view::npos ? first : parse_count(range.substr(dash + 1));
    if (last < first) fail("the range {} runs backwards", excerpt(range));
    if (last >= limit || numbers.size() + (last - first) >= limit) {
      fail("{} goes past the limit of {}", excerpt(range), format_count(limit));
    }
    for (std::uint64_t number = first; number <= last; ++number) {
      numbers.push_back(static_cast<std::uint32_t>(number));
    }
  }
  return numbers;
}

bool Lines::next() {
  if (rest_.empty()) return false;
  const auto* end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
  line_ = rest_.substr(0, static_cast<std::size_t>(end - rest_.begin()));
  rest_.remove_prefix(line_.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
  ++number_;
  return true;
}

void for_each_line(std::string_view text, std::string_view name,
                   const std::function<void(std::string_view)>& visit, const std::function<void()>& at_end) {
  Lines lines(text);
  try {
    while (lines.next()) visit(trim(lines.line()));
    if (at_end) at_end();
  } catch (const Error& error) {
    fail("{}, line {}: {}", name, lines.number(), error.what());
  }
}

}  // namespace a2av
