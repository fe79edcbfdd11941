#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/csv.hpp"

// Tables as people save them: any of four separators, a title or comments above, columns in any order.

namespace a2av {

/// In the order in which they are tried. A comma comes late because it also stands inside numbers.
inline constexpr std::array table_separators{'\t', ';', ',', ' '};
/// How many rows may stand above a header or a matrix.
inline constexpr std::size_t max_title_rows = 200;

/// Whether a row is a comment: it starts with '#' or '%'.
bool is_comment(const CsvRow& row);

/// Whether a field is meant as a number, even one that `field_count` will refuse.
bool looks_numeric(std::string_view field);

/// A whole number from 0 as spreadsheets write it: also "1e6", "1024.0", "1024,0" and "1,048,576".
/// "1,024" and "1.024" differ by locale. They are read only where `separator` settles it, and refused if not.
std::uint64_t field_count(std::string_view field, char separator);

struct Column {
  std::vector<std::string_view> names;  ///< the first is its own; case, blanks and punctuation do not matter
  bool required = true;
};

struct Header {
  char separator = ',';
  std::size_t line = 0;
  std::size_t width = 0;
  std::vector<std::optional<std::size_t>> positions;  ///< per column
  std::vector<std::string> other_names;
};

/// The first row that names every required column.
std::optional<Header> find_header(std::string_view text, std::string_view name,
                                  std::span<const Column> columns);

class TableRow {
 public:
  TableRow(const Header& header, std::span<const Column> columns, const CsvRow& row)
      : header_(header), columns_(columns), row_(row) {}

  [[nodiscard]] std::size_t line() const { return row_.line; }
  [[nodiscard]] bool has(std::size_t column) const { return header_.positions[column].has_value(); }
  [[nodiscard]] std::string_view text(std::size_t column) const;
  [[nodiscard]] std::uint64_t count(std::size_t column) const;
  [[nodiscard]] double number(std::size_t column) const;

 private:
  const Header& header_;
  std::span<const Column> columns_;
  const CsvRow& row_;
};

/// Visits the rows below the header, and returns the header. Errors get `name` and the line put in front.
Header read_table(std::string_view text, std::string_view name, std::span<const Column> columns,
                  const std::function<void(const TableRow&)>& visit);

/// Whether it is what a spreadsheet calls its row or column of totals.
bool is_total(std::string_view label);

}  // namespace a2av
