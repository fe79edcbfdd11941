#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/files.hpp"

namespace a2av {

struct CsvRow {
  std::size_t line = 0;
  std::span<const std::string> fields;
};

/// Calls `visit` for each row that has a non-empty field, until it returns false. Lines that start with '#'
/// are passed on with their quotes unread. A space as `separator` stands for any run of blanks.
/// An Error from `visit` gets `name` and the line put in front.
void read_csv(std::string_view text, char separator, std::string_view name,
              const std::function<bool(const CsvRow&)>& visit);

/// Writes comma-separated rows. Text that a spreadsheet would run as a formula gets an apostrophe in front.
/// Control characters other than tabs and line feeds become '?'.
class CsvWriter {
 public:
  explicit CsvWriter(Output& output) : output_(output) {}

  void field(std::string_view text);
  /// NaN is an empty field.
  void field(double number);
  void field(std::integral auto number) { plain(std::to_string(number)); }
  /// Exact to the nanosecond, however late in the run.
  void seconds(std::int64_t nanoseconds);
  void end_row();

  template <class... Fields>
  void fields(const Fields&... values) {
    (field(values), ...);
  }
  template <class... Fields>
  void row(const Fields&... values) {
    fields(values...);
    end_row();
  }

 private:
  void plain(std::string_view text);

  Output& output_;
  bool row_started_ = false;
};

inline std::string_view truth(bool value) { return value ? "true" : "false"; }

}  // namespace a2av
