// A matrix as a grid of numbers, perhaps with a title above it and labels on its rows and columns.
// A first pass finds the layout from each row's outline, and a second reads the cells.

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/import/formats.hpp"
#include "core/trace/import/labels.hpp"

namespace a2av {
namespace {

struct Outline {
  std::size_t line = 0;
  std::size_t begin = 0;  ///< of its non-empty fields
  std::size_t end = 0;
  std::size_t numbers = 0;
  std::size_t texts = 0;
  std::string lead;

  [[nodiscard]] bool labelled() const { return !looks_numeric(lead); }
};

/// The separator of the last line that has a digit, since titles come first.
char separator_of(std::string_view text) {
  std::string_view last;
  for (Lines lines(text); lines.next();) {
    const std::string_view line = trim(lines.line());
    if (line.find_first_of("#%") != 0 && line.find_first_of("0123456789") != std::string_view::npos)
      last = line;
  }
  for (const char separator : table_separators) {
    bool quoted = false;
    const auto separates = [&](char c) { return !(quoted ^= c == '"') && c == separator; };
    if (std::ranges::any_of(last, separates)) return separator;
  }
  return ',';
}

/// Of the first two opening brackets that follow each other.
std::size_t outer_bracket(std::string_view text) {
  std::size_t at = text.find('[');
  while (at != std::string_view::npos && !trim(text.substr(at + 1, 64)).starts_with('['))
    at = text.find('[', at + 1);
  return at;
}

class DenseReader {
 public:
  explicit DenseReader(const Source& source) : source_(source), separator_(separator_of(source.text)) {}

  Trace read() {
    outline();
    find_body();
    find_labels();
    const Axes axes = place_labels(row_labels_, column_labels_, rows_.size(), end_ - begin_, notes_);
    if (axes.rows.empty()) fail_not_square();
    Trace trace = trace_of_matrices(axes.ranks, {read_cells(axes)});
    trace.notes = std::move(notes_);
    return trace;
  }

 private:
  template <class Visit>
  void for_rows(Visit visit) const {
    read_csv(source_.text, separator_, source_.name,
             [&](const CsvRow& row) { return is_comment(row) || visit(row); });
  }

  void outline() {
    for_rows([&](const CsvRow& row) {
      Outline& outline = rows_.emplace_back();
      outline.line = row.line;
      for (std::size_t i = 0; i < row.fields.size(); ++i) {
        if (row.fields[i].empty()) continue;
        if (outline.end == 0) outline = {row.line, i, 0, 0, 0, row.fields[i]};
        outline.end = i + 1;
        ++(looks_numeric(row.fields[i]) ? outline.numbers : outline.texts);
      }
      return true;
    });
  }

  /// Leaves in `rows_` those from the first that is mostly numbers, and as wide as the rest if it starts with
  /// text.
  void find_body() {
    const std::size_t width = rows_.empty() ? 0 : rows_.back().end;
    const auto first = std::ranges::find_if(rows_, [&](const Outline& row) {
      if (row.numbers == 0) return false;
      // A pivot table's header also ends in text, over its totals.
      if (row.labelled() && row.texts == 2) return separator_ != ' ' && row.end == width && row.numbers > 1;
      if (row.labelled()) return row.texts == 1 && (row.end >= width || row.numbers > 1);
      return row.numbers >= row.texts &&
             (row.end - row.begin > 1 || row.end >= width || row.lead.find('-', 1) == std::string::npos);
    });
    if (first == rows_.end()) {
      fail(
          "{} holds no numbers in a form that a2av reads: a square matrix, or a table with the header "
          "src,dst,bytes",
          source_.name);
    }
    if (first != rows_.begin()) above_ = *(first - 1);
    rows_.erase(rows_.begin(), first);
    begin_ = std::ranges::min(rows_, {}, &Outline::begin).begin;
    end_ = rows_.front().end;
  }

  [[nodiscard]] Labels fields_of(const Outline& wanted) const {
    Labels fields;
    for_rows([&](const CsvRow& row) {
      if (row.line == wanted.line)
        fields.assign(row.fields.begin() + static_cast<std::ptrdiff_t>(wanted.begin),
                      row.fields.begin() + static_cast<std::ptrdiff_t>(wanted.end));
      return row.line < wanted.line;
    });
    return fields;
  }

  [[nodiscard]] Labels leads(std::size_t skip) const {
    Labels labels;
    for (const Outline& row : std::span(rows_).subspan(skip))
      labels.push_back(row.begin == begin_ ? row.lead : "");
    return labels;
  }

  /// Whether the first row of numbers is the columns' labels.
  [[nodiscard]] bool starts_with_header(const Labels& top) const {
    if (rows_.size() < 2) return false;
    const Outline& first = rows_[0];
    const Labels below = leads(1);
    const Labels after_corner(top.begin() + 1, top.end());
    const bool rows_named = rows_[1].labelled();
    const bool rows_have_labels = rows_named || is_numbering(below);
    if (first.begin > begin_) return is_numbering(top) && rows_have_labels;  // an empty corner
    if (first.labelled() && rows_named) return is_numbering(after_corner) && rows_.size() == top.size();
    if (first.labelled())
      return (is_numbering(after_corner) && rows_have_labels) || is_pivot_header(top, below);
    if (counts_up(top) && top.size() == below.size()) return rows_[1].end == first.end || rows_have_labels;
    if (top.size() != rows_.size() || top.size() < 4 || !counts_up(after_corner) || after_corner != below)
      return false;
    if (!source_.options.ranks) {
      fail(
          "{}, line {}: the first row and column could be labels or bytes; say which with --ranks {} or "
          "--ranks {}",
          source_.name, first.line, below.size(), top.size());
    }
    return *source_.options.ranks == below.size();
  }

  void find_labels() {
    const Labels top = fields_of(rows_.front());
    bool has_row_labels = false;
    if (starts_with_header(top)) {
      const Outline header = rows_.front();
      rows_.erase(rows_.begin());
      column_labels_ = top;
      notes_.push_back(fmt::format("line {} is taken as the columns' labels", header.line));
      end_ = std::max(header.end,
                      header.begin == begin_ && rows_.front().end == header.end + 1 ? header.end + 1 : 0);
      has_row_labels = header.labelled() || end_ - begin_ > top.size() || top.size() == rows_.size() + 1;
    } else if (above_ && above_->numbers == 0) {
      column_labels_ = fields_of(*above_);
    }
    const Labels first_column = leads(0);
    const bool counted = end_ - begin_ == rows_.size() + 1 && counts_up(first_column);
    const bool surely_labels = has_row_labels || std::ranges::all_of(rows_, &Outline::labelled) ||
                               (counted && (column_labels_.size() >= rows_.size() || rows_.size() > 3));
    if (surely_labels) {
      row_labels_ = first_column;
      if (!rows_.front().labelled()) notes_.emplace_back("the first column is taken as the rows' labels");
      ++begin_;
    }
    if (column_labels_.size() == end_ - begin_ + 1 && surely_labels)
      column_labels_.erase(column_labels_.begin());
    if (column_labels_.size() != end_ - begin_) column_labels_.clear();  // it was a title
    // With both kinds of label a short row is a pivot table's, whose last cells are blank.
    for (const Outline& row : rows_) {
      if (row.end > end_ || (row.end < end_ && !blanks_are_zero())) {
        fail("{}, line {}: the row has {}, and line {} has {}", source_.name, row.line,
             count_of(row.end - std::min(row.end, begin_), "value"),
             rows_.front().line == row.line && rows_.size() > 1 ? rows_[1].line : rows_.front().line,
             end_ - begin_);
      }
    }
  }

  [[nodiscard]] bool blanks_are_zero() const {
    return !row_labels_.empty() && !column_labels_.empty() && separator_ != ' ';
  }

  [[noreturn]] void fail_not_square() const {
    const std::size_t columns = end_ - begin_;
    fail("{}, line {}: the matrix has {} of {}, so it is not square{}", source_.name, rows_.front().line,
         count_of(rows_.size(), "row"), count_of(columns, "value"),
         columns == 3 || columns == 4
             ? ". If it is a table of messages, give it the header src,dst,bytes or call,src,dst,bytes"
             : "");
  }

  std::vector<Cell> read_cells(const Axes& axes) {
    std::vector<Cell> cells;
    std::size_t index = 0;
    bool blanks = false;
    for_rows([&](const CsvRow& row) {
      if (row.line < rows_.front().line) return true;
      const Rank src = axes.rows[index++];
      if (row.fields.size() < end_)
        fail("the row has {}, not {}",
             count_of(row.fields.size() - std::min(row.fields.size(), begin_), "value"), end_ - begin_);
      for (std::size_t column = 0; column < axes.columns.size() && src != no_id; ++column) {
        const std::string& field = row.fields[begin_ + column];
        if (field.empty() && !blanks_are_zero())
          fail("value {} is empty; write 0 for no message", column + 1);
        blanks = blanks || field.empty();
        if (field.empty() || field == "0" || axes.columns[column] == no_id) continue;
        cells.push_back({src, axes.columns[column], source_.bytes(field_count(field, separator_))});
      }
      return true;
    });
    if (blanks) notes_.emplace_back("empty cells are taken as 0");
    return cells;
  }

  const Source& source_;
  char separator_;
  std::vector<Outline> rows_;
  std::optional<Outline> above_;
  std::size_t begin_ = 0;  ///< the fields that hold bytes
  std::size_t end_ = 0;
  Labels row_labels_;
  Labels column_labels_;
  std::vector<std::string> notes_;
};

}  // namespace

Trace read_dense_matrix(const Source& source) { return DenseReader(source).read(); }

bool is_bracketed_matrix(const Source& source) {
  return outer_bracket(source.text) != std::string_view::npos;
}

/// As Python, NumPy and PyTorch print one. A row may go on over several lines.
Trace read_bracketed_matrix(const Source& source) {
  std::string rows;
  std::string_view rest = source.text.substr(outer_bracket(source.text) + 1);
  for (std::size_t open = 0;
       (open = rest.find_first_of("[]")) != std::string_view::npos && rest[open] == '[';) {
    const std::size_t close = rest.find_first_of("[]", open + 1);
    if (close == std::string_view::npos || rest[close] == '[')
      fail("{} is cut off, or has more than two levels of brackets", source.name);
    if (rest.substr(0, close).find("...") != std::string_view::npos)
      fail("{} was shortened with \"...\" when it was printed; write it with numpy.savetxt", source.name);
    for (const std::string_view number : words(rest.substr(open + 1, close - open - 1), " \t\r\n,;\""))
      rows += fmt::format("{},", number.substr(0, number.size() - (number.ends_with('.') ? 1 : 0)));
    rows += '\n';
    rest.remove_prefix(close + 1);
  }
  if (rest.find(']') == std::string_view::npos) fail("{} is cut off: it lacks its last bracket", source.name);
  return read_dense_matrix({rows, source.name, source.options});
}

}  // namespace a2av
