#include "core/base/table.hpp"

#include <algorithm>
#include <cctype>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// Whether `mark` splits the text into thousands, as in "1,048,576".
bool is_grouped(std::string_view text, char mark) {
  const auto groups = split(text, mark);
  return groups.size() > 1 && groups[0].size() <= 3 && !groups[0].starts_with('0') &&
         std::ranges::all_of(groups, is_digits) &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](std::string_view group) { return group.size() == 3; });
}

/// With a decimal point and no grouping.
std::string plain_number(std::string_view field, char separator) {
  std::string text(field);
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    for (std::size_t at = 0; (at = text.find(space)) != std::string::npos;)
      text.replace(at, space.size(), " ");
  }
  text = trim(text);
  const std::size_t last = text.find_last_of(".,");
  for (const char mark : {',', '.', ' ', '\''}) {
    const bool has_fraction = last != std::string::npos && text[last] != mark;
    if (!is_grouped(std::string_view(text).substr(0, has_fraction ? last : text.size()), mark)) continue;
    if (!has_fraction && (mark == ',' || mark == '.') && std::ranges::count(text, mark) == 1) {
      // Where commas separate the fields, the decimal mark is the point.
      if (separator != ',')
        fail("{} is ambiguous: is '{}' a decimal mark or a thousands separator? Save plain numbers",
             excerpt(field), mark);
      if (mark == '.') break;
    }
    std::erase(text, mark);
    break;
  }
  std::ranges::replace(text, ',', '.');
  return text;
}

std::string name_key(std::string_view name) {
  std::string key = lowercase(name);
  std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
  return key;
}

/// A header that names a column twice is kept with its `fault`.
struct Candidate {
  Header header;
  std::string fault;
};

std::optional<Candidate> as_header(const CsvRow& row, char separator, std::span<const Column> columns) {
  // NumPy's savetxt writes its header as a comment, whose mark is a field of its own between blanks.
  const auto fields = row.fields.subspan(row.fields[0] == "#" && separator == ' ' ? 1 : 0);
  Header header{
      separator, row.line, fields.size(), std::vector<std::optional<std::size_t>>(columns.size()), {}};
  std::string repeated;
  for (std::size_t position = 0; position < fields.size(); ++position) {
    const std::string key = name_key(fields[position]);
    const auto column = std::ranges::find_if(columns, [&](const Column& candidate) {
      return std::ranges::any_of(candidate.names,
                                 [&](std::string_view name) { return name_key(name) == key; });
    });
    if (column == columns.end()) {
      if (!key.empty()) header.other_names.push_back(fields[position]);
      continue;
    }
    auto& known = header.positions[static_cast<std::size_t>(column - columns.begin())];
    if (known)
      repeated = fmt::format("both {} and {} could be the {} column", excerpt(fields[*known]),
                             excerpt(fields[position]), column->names[0]);
    known = position;
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (columns[column].required && !header.positions[column]) return std::nullopt;
  }
  if (separator == ' ' && !repeated.empty()) return std::nullopt;  // a sentence: "bytes from src to dst"
  return Candidate{header, repeated};
}

/// A title can mention the columns too, so of several such rows above the data the last one counts.
std::optional<Candidate> header_with(std::string_view text, char separator, std::span<const Column> columns) {
  std::optional<Candidate> found;
  std::size_t rows = 0;
  try {
    read_csv(text, separator, "", [&](const CsvRow& row) {
      if (const auto candidate = as_header(row, separator, columns)) {
        if (!found || !is_comment(row) || found->header.width >= candidate->header.width) found = candidate;
      } else if (found && !is_comment(row) && std::ranges::any_of(row.fields, looks_numeric)) {
        return false;
      }
      return ++rows <= max_title_rows;
    });
  } catch (const Error&) {
    return found;  // quotes that do not pair up under this separator
  }
  return found;
}

}  // namespace

bool is_comment(const CsvRow& row) {
  const std::string& first = row.fields[0];
  // A spreadsheet shows a cell that is too narrow, or in error, as "###" or "#N/A". That is lost data.
  const bool lost_cell =
      row.fields.size() > 1 && looks_numeric(row.fields.back()) && first.find(' ') == std::string::npos &&
      (first == "#N/A" || first.ends_with('!') || first.ends_with('?') || first.starts_with("###"));
  return first.find_first_of("#%") == 0 && !lost_cell;
}

bool looks_numeric(std::string_view field) {
  const std::size_t digit = field.find_first_of("0123456789");
  return digit != std::string_view::npos && field.find_first_not_of("+-. \u00A0") == digit &&
         field.find_first_not_of("0123456789+-.,eE' \u00A0\u202F") == std::string_view::npos;
}

std::uint64_t field_count(std::string_view field, char separator) {
  if (is_digits(field) || !looks_numeric(field)) return parse_count(field);
  const std::string plain = plain_number(field, separator);
  if (!as_number(plain)) fail("{} is not a number", excerpt(field));
  return parse_count(plain);
}

std::optional<Header> find_header(std::string_view text, std::string_view name,
                                  std::span<const Column> columns) {
  std::optional<Candidate> best;
  for (const char separator : table_separators) {
    auto candidate = header_with(text, separator, columns);
    // Blanks also split "src, dst, bytes" and any sentence, so they count only for a later, plain row.
    if (candidate && (!best || candidate->header.line > best->header.line)) best = std::move(candidate);
  }
  if (!best) return std::nullopt;
  if (!best->fault.empty())
    fail("{}, line {}: {}; rename or remove one", name, best->header.line, best->fault);
  return best->header;
}

std::string_view TableRow::text(std::size_t column) const {
  const std::size_t position = header_.positions[column].value_or(SIZE_MAX);
  return position < row_.fields.size() ? row_.fields[position] : std::string_view();
}

std::uint64_t TableRow::count(std::size_t column) const {
  if (text(column).empty()) fail("{} is empty", columns_[column].names[0]);
  try {
    return field_count(text(column), header_.separator);
  } catch (const Error& error) {
    fail("{}: {}", columns_[column].names[0], error.what());
  }
}

double TableRow::number(std::size_t column) const {
  const auto value = as_number(text(column));
  return value ? *value : parse_number(plain_number(text(column), header_.separator));
}

Header read_table(std::string_view text, std::string_view name, std::span<const Column> columns,
                  const std::function<void(const TableRow&)>& visit) {
  const auto header = find_header(text, name, columns);
  if (!header) {
    std::vector<std::string> names;
    for (const Column& column : columns) {
      if (column.required) names.emplace_back(column.names[0]);
    }
    fail("{} has no header that names the columns {}", name, join(names, ", "));
  }
  const std::size_t needed = std::ranges::max(header->positions).value_or(0) + 1;
  read_csv(text, header->separator, name, [&](const CsvRow& row) {
    if (row.line <= header->line || is_comment(row)) return true;
    const auto beyond = row.fields.subspan(std::min(header->width, row.fields.size()));
    const bool too_short = row.fields.size() < (header->separator == ' ' ? header->width : needed);
    if (too_short || !std::ranges::all_of(beyond, &std::string::empty)) {
      fail("it has {}, and the header on line {} has {}", count_of(row.fields.size(), "field"), header->line,
           header->width);
    }
    // Files that were joined end to end repeat their header.
    if (const std::string& last = row.fields[needed - 1]; !looks_numeric(last) && !last.empty()) {
      const auto again = as_header(row, header->separator, columns);
      if (again && again->header.positions == header->positions) return true;
    }
    visit({*header, columns, row});
    return true;
  });
  return *header;
}

bool is_total(std::string_view label) {
  constexpr std::array names{"total", "totals", "grand total", "sum", "all"};
  if (label.ends_with(':')) label.remove_suffix(1);
  return std::ranges::count(names, lowercase(label)) > 0;
}

}  // namespace a2av
