#include "core/base/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace a2av {
namespace {

/// Owns libcsv's parser. It is fed one line at a time, so no exception crosses the C library.
class Parser {
 public:
  explicit Parser(char separator) : blanks_(separator == ' ') {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { csv_free(&parser_); }

  /// False if the line ends inside quotes, so that the row goes on.
  bool feed(std::string_view line) {
    if (!open_) fields_.clear();
    scratch_.assign(line);
    if (blanks_) std::ranges::replace(scratch_, '\t', ' ');
    if (!open_ && trim(line).starts_with('#')) std::erase(scratch_, '"');
    scratch_ += '\n';
    open_ = open_ || !trim(line).empty();
    const auto on_field = [](void* data, std::size_t size, void* self) {
      auto& parser = *static_cast<Parser*>(self);
      if (size > 0 || !parser.blanks_) parser.fields_.emplace_back(trim({static_cast<char*>(data), size}));
    };
    const auto on_row = [](int /*terminator*/, void* self) { static_cast<Parser*>(self)->open_ = false; };
    if (csv_parse(&parser_, scratch_.data(), scratch_.size(), on_field, on_row, this) != scratch_.size()) {
      fail("{}", csv_strerror(csv_error(&parser_)));
    }
    return !open_;
  }

  [[nodiscard]] bool open() const { return open_; }
  [[nodiscard]] const std::vector<std::string>& fields() const { return fields_; }

 private:
  csv_parser parser_{};
  bool blanks_;
  bool open_ = false;
  std::string scratch_;
  std::vector<std::string> fields_;
};

}  // namespace

void read_csv(std::string_view text, char separator, std::string_view name,
              const std::function<bool(const CsvRow&)>& visit) {
  Parser parser(separator);
  std::size_t first_line = 0;
  try {
    for (Lines lines(text); lines.next();) {
      if (!parser.open()) first_line = lines.number();
      if (!parser.feed(lines.line()) || std::ranges::all_of(parser.fields(), &std::string::empty)) continue;
      if (!visit({first_line, parser.fields()})) return;
    }
    if (parser.open()) fail("a quote is opened and never closed");
  } catch (const Error& error) {
    fail("{}, line {}: {}", name, first_line, error.what());
  }
}

void CsvWriter::field(std::string_view text) {
  std::string safe = printable(text, "\t\n");
  const std::string_view start = trim(text).substr(0, 1);
  if (start.find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0) safe.insert(0, "'");
  if (safe.find_first_of(",;\"\t\r\n") == std::string::npos && trim(safe) == safe) return plain(safe);
  std::string quoted(csv_write(nullptr, 0, safe.data(), safe.size()), '\0');
  csv_write(quoted.data(), quoted.size(), safe.data(), safe.size());
  plain(quoted);
}

void CsvWriter::field(double number) { plain(std::isnan(number) ? "" : fmt::format("{:.12g}", number)); }

void CsvWriter::seconds(std::int64_t nanoseconds) {
  const std::int64_t size = std::abs(nanoseconds);
  plain(fmt::format("{}{}.{:09}", nanoseconds < 0 ? "-" : "", size / 1'000'000'000, size % 1'000'000'000));
}

void CsvWriter::end_row() {
  output_.write("\n");
  row_started_ = false;
}

void CsvWriter::plain(std::string_view text) {
  if (row_started_) output_.write(",");
  output_.write(text);
  row_started_ = true;
}

}  // namespace a2av
