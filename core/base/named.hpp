#pragma once

#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

// Families, exchanges, tables and the like are rows with a `name`, in a table that also feeds --help.

namespace a2av {

template <class T>
struct Named {
  std::string_view name;
  T value;
};

/// "a, b, c"
template <class Table>
std::string names_of(const Table& table) {
  std::string names;
  for (const auto& row : table) names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
  return names;
}

/// The row of that name, in any letter case.
template <class Table>
const auto& row_named(const Table& table, std::string_view name) {
  const std::string wanted = lowercase(trim(name));
  for (const auto& row : table) {
    if (row.name == wanted) return row;
  }
  fail_usage("{} is not one of: {}", excerpt(name), names_of(table));
}

// Parsers for a flag's value.

template <class Table>
auto one_of(const Table& table) {
  return [&table](std::string_view text) { return row_named(table, text).value; };
}

template <class Parse>
auto above_zero(Parse parse) {
  return [parse](std::string_view text) {
    const auto value = parse(text);
    if (!(value > 0)) fail("it must be above 0");
    return value;
  };
}

template <class Table, class T>
std::string_view name_in(const Table& table, T value) {
  for (const auto& row : table) {
    if (row.value == value) return row.name;
  }
  return "unknown";
}

}  // namespace a2av
