#pragma once

#include <string>
#include <vector>

namespace a2av {

/// Aligned columns for a terminal. A heading that starts with '<' marks a left-aligned column.
/// A column whose cells are all empty is left out.
class TextTable {
 public:
  explicit TextTable(std::vector<std::string> headings) : headings_(std::move(headings)) {}
  void add(std::vector<std::string> row);
  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::string> headings_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace a2av
