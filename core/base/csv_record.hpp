#pragma once

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/quantile.hpp"
#include "core/base/table.hpp"

namespace a2av {

/// One row of a table of ours, which is being written or read. So one function lists the columns for both,
/// and for the header. It is called as `columns(record, row)`.
class CsvRecord {
 public:
  template <class Row, class Columns>
  static void write_header(CsvWriter& csv, Row blank, Columns columns) {
    CsvRecord record(Step::header, &csv);
    columns(record, blank);
    csv.end_row();
  }

  template <class Row, class Columns>
  static void write(CsvWriter& csv, Row row, Columns columns) {
    CsvRecord record(Step::write, &csv);
    columns(record, row);
    csv.end_row();
  }

  /// `visit` gets each row, which begins as `blank`.
  template <class Row, class Columns, class Visit>
  static void read(const std::string& path, Row blank, Columns columns, Visit visit) {
    CsvRecord names(Step::list);
    columns(names, blank);
    read_table(read_text(path), path, names.columns_, [&](const TableRow& cells) {
      CsvRecord record(Step::read, nullptr, &cells);
      Row row = blank;
      columns(record, row);
      visit(row);
    });
  }

  /// A number with a fraction is a time: it may be unknown, and is never negative.
  template <class T>
  void column(std::string_view name, T& value) {
    derived(name, value);
    if (step_ == Step::list) columns_.push_back({{name}});
    if (step_ != Step::read) return;
    const std::size_t at = next_++;
    if constexpr (std::is_same_v<T, std::string>) {
      value = cells_->text(at);
    } else if constexpr (std::is_same_v<T, double>) {
      if ((value = cells_->text(at).empty() ? unknown : cells_->number(at)) < 0) fail("a time is negative");
    } else {
      value = static_cast<T>(std::min<std::uint64_t>(cells_->count(at), std::numeric_limits<T>::max()));
    }
  }

  /// What is only written.
  template <class T>
  void derived(std::string_view name, const T& value) {
    if (step_ == Step::header) csv_->field(name);
    if (step_ == Step::write) csv_->field(value);
  }

 private:
  enum class Step { header, write, list, read };

  explicit CsvRecord(Step step, CsvWriter* csv = nullptr, const TableRow* cells = nullptr)
      : step_(step), csv_(csv), cells_(cells) {}

  Step step_;
  CsvWriter* csv_;
  const TableRow* cells_;
  std::vector<Column> columns_;
  std::size_t next_ = 0;
};

}  // namespace a2av
