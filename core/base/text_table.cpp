#include "core/base/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace a2av {

void TextTable::add(std::vector<std::string> row) {
  row.resize(headings_.size());
  for (std::string& cell : row) cell = printable(cell);
  rows_.push_back(std::move(row));
}

std::string TextTable::text() const {
  std::vector<std::string> lines(rows_.size() + 1);
  for (std::size_t column = 0; column < headings_.size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows_) width = std::max(width, row[column].size());
    if (width == 0) continue;
    const bool left = headings_[column].starts_with('<');
    const std::string heading = printable(headings_[column].substr(left ? 1 : 0));
    width = std::max(width, heading.size());
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::string& cell = line == 0 ? heading : rows_[line - 1][column];
      lines[line] += left ? fmt::format("  {:<{}}", cell, width) : fmt::format("  {:>{}}", cell, width);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

}  // namespace a2av
