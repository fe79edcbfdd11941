#include "placement/launchers/host_list.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace a2av {
namespace {

void check_count(double names) {
  if (names > max_hosts)
    fail("the host list has more than {} names, which is the limit", format_count(max_hosts));
}

struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::size_t width = 0;
};

/// Some text, and the bracket after it, if there is one.
struct Part {
  std::string_view text;
  std::vector<Range> ranges{};
};

Range range_of(std::string_view text) {
  const std::size_t dash = text.find('-');
  const std::string_view first = trim(text.substr(0, dash));
  const std::string_view last = dash == std::string_view::npos ? first : trim(text.substr(dash + 1));
  for (const std::string_view end : {first, last}) {
    if (end.empty() || end.size() > 18 || end.find_first_not_of("0123456789") != std::string_view::npos)
      fail("{} is not a number or a range such as 0-7", excerpt(text));
  }
  const Range range{parse_count(first), parse_count(last), first.size()};
  if (range.last < range.first) fail("the range {} runs backwards", excerpt(text));
  return range;
}

std::vector<Part> parts_of(std::string_view item) {
  std::vector<Part> parts;
  for (std::string_view rest = item; !rest.empty();) {
    const std::size_t open = rest.find('[');
    const std::size_t close = rest.find(']');
    if (close < open || (open != close && close == std::string_view::npos))
      fail("the brackets of {} do not match", excerpt(item));
    parts.push_back({rest.substr(0, open)});
    if (open == std::string_view::npos) break;
    for (const std::string_view range : split(rest.substr(open + 1, close - open - 1), ','))
      parts.back().ranges.push_back(range_of(range));
    rest.remove_prefix(close + 1);
  }
  return parts;
}

/// Checked before anything is expanded.
double checked_size(const std::vector<Part>& parts) {
  double names = 1;
  std::size_t length = 0;
  for (const Part& part : parts) {
    double choices = part.ranges.empty() ? 1 : 0;
    std::size_t digits = 0;
    for (const Range& range : part.ranges) {
      choices += static_cast<double>(range.last - range.first + 1);
      digits = std::max({digits, range.width, std::to_string(range.last).size()});
    }
    check_count(names *= choices);
    length += part.text.size() + digits;
  }
  if (length > max_host_name_bytes) fail("a host's name is longer than {} bytes", max_host_name_bytes);
  return names;
}

void expand(std::span<const Part> parts, const std::string& prefix, std::vector<std::string>& names) {
  if (parts.empty()) return names.push_back(prefix);
  const std::string head = prefix + std::string(parts[0].text);
  if (parts[0].ranges.empty()) return expand(parts.subspan(1), head, names);
  for (const Range& range : parts[0].ranges) {
    for (std::uint64_t number = range.first; number <= range.last; ++number)
      expand(parts.subspan(1), fmt::format("{}{:0{}}", head, number, range.width), names);
  }
}

}  // namespace

std::vector<std::string_view> host_list_items(std::string_view text) {
  std::vector<std::string_view> items;
  bool inside = false;
  for (std::size_t begin = 0, end = 0; end <= text.size(); ++end) {
    const char c = end < text.size() ? text[end] : ',';
    if (c == '[' || c == ']') inside = c == '[';
    if (end < text.size() && (inside || (c != ',' && c != ';' && c != ' ' && c != '\t'))) continue;
    if (end > begin) items.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return items;
}

std::vector<std::string> expand_host_list(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view item : host_list_items(text)) {
    const std::vector<Part> parts = parts_of(item);
    check_count(static_cast<double>(names.size()) + checked_size(parts));
    expand(parts, "", names);
  }
  return names;
}

std::string host_key(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return lowercase(is_address ? name : name.substr(0, name.find('.')));
}

}  // namespace a2av
