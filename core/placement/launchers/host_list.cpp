#include "core/placement/launchers/host_list.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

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

/// In Slurm's order: the last bracket runs fastest, then the first, then the second, and so on.
void expand(const std::vector<Part>& parts, std::size_t count, std::vector<std::string>& names) {
  std::vector<std::vector<std::string>> brackets;
  for (const Part& part : parts) {
    if (!part.ranges.empty()) brackets.emplace_back();
    for (const Range& range : part.ranges) {
      for (std::uint64_t number = range.first; number <= range.last; ++number)
        brackets.back().push_back(fmt::format("{:0{}}", number, range.width));
    }
  }
  const std::size_t fastest = brackets.empty() ? 1 : brackets.back().size();
  for (std::size_t index = 0; index < count; ++index) {
    std::string& name = names.emplace_back();
    std::size_t rest = index / fastest;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      name += parts[i].text;
      if (i >= brackets.size()) continue;
      name += brackets[i][(i + 1 == brackets.size() ? index : rest) % brackets[i].size()];
      rest /= brackets[i].size();
    }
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
    const double count = checked_size(parts);
    check_count(static_cast<double>(names.size()) + count);
    expand(parts, static_cast<std::size_t>(count), names);
  }
  return names;
}

std::string host_key(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return lowercase(is_address ? name : name.substr(0, name.find('.')));
}

}  // namespace a2av
