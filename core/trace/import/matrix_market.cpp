// NIST's Matrix Market exchange format: coordinate or array, general or symmetric. Indices count from 1.

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/import/formats.hpp"

namespace a2av {
namespace {

using Words = std::vector<std::string_view>;

class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(const Source& source) : source_(source) {}

  void read_line(std::string_view line) {
    const Words fields = words(line);
    if (fields.empty()) return;
    if (!banner_seen_) return read_banner(lowercase(line));
    if (fields[0].starts_with('%')) return;
    if (ranks_ == 0) return read_size(fields);
    if (++entries_ > expected_)
      fail("there are more entries than the {} that the size line gives", expected_);
    read_entry(fields);
  }

  Trace finish() {
    if (ranks_ == 0) fail("{} has no size line", source_.name);
    if (entries_ < expected_)
      fail("{} is cut off: it has {} of its {} entries", source_.name, entries_, expected_);
    const auto pair = [](const Cell& cell) { return std::pair(cell.src, cell.dst); };
    std::ranges::sort(cells_, {}, pair);
    if (const auto twice = std::ranges::adjacent_find(cells_, {}, pair); twice != cells_.end()) {
      fail("{} has the entry {} {} twice", source_.name, twice->src + 1, twice->dst + 1);
    }
    Trace trace = trace_of_matrices(ranks_, {std::move(cells_)});
    if (no_values_)
      trace.notes.push_back(fmt::format("the file has no values, so each entry is taken as {}",
                                        count_of(source_.bytes(1), "byte")));
    return trace;
  }

 private:
  void read_banner(const std::string& line) {
    const Words fields = words(line);
    const auto is = [&](std::size_t i, std::initializer_list<std::string_view> allowed) {
      return i < fields.size() && std::ranges::count(allowed, fields[i]) > 0;
    };
    if (!is(1, {"matrix"}) || !is(2, {"coordinate", "array"}) ||
        !is(3, {"integer", "real", "double", "unsigned-integer", "pattern"}) ||
        !is(4, {"general", "symmetric"})) {
      fail(
          "bytes need a matrix that is coordinate or array; integer, real or pattern; and general or "
          "symmetric");
    }
    banner_seen_ = true;
    array_ = is(2, {"array"});
    no_values_ = is(3, {"pattern"});
    symmetric_ = is(4, {"symmetric"});
  }

  void read_size(const Words& fields) {
    if (fields.size() != (array_ ? 2 : 3))
      fail("the size line needs {}", array_ ? "rows and columns" : "rows, columns and entries");
    if (parse_count(fields[0]) != parse_count(fields[1]))
      fail("the matrix is {} by {}, so it is not square", fields[0], fields[1]);
    ranks_ = checked_rank_count(parse_count(fields[0]));
    const std::uint64_t all =
        symmetric_ ? ranks_ * (ranks_ + std::uint64_t{1}) / 2 : std::uint64_t{ranks_} * ranks_;
    expected_ = array_ ? all : parse_count(fields[2]);
    if (expected_ > max_cells) fail("there are more entries than the limit of {}", format_count(max_cells));
  }

  [[nodiscard]] Rank index_in(std::string_view field) const {
    const std::uint64_t index = parse_count(field);
    if (index == 0 || index > ranks_) fail("the index {} is not between 1 and {}", index, ranks_);
    return static_cast<Rank>(index - 1);
  }

  void read_entry(const Words& fields) {
    const std::size_t wanted = array_ ? 1 : 3 - static_cast<std::size_t>(no_values_);
    if (fields.size() != wanted) fail("an entry has {}, not {}", count_of(wanted, "field"), fields.size());
    if (!array_) next_ = {index_in(fields[0]), index_in(fields[1])};
    next_.bytes = source_.bytes(no_values_ ? 1 : parse_count(fields.back()));
    if (next_.bytes > 0) cells_.push_back(next_);
    if (next_.bytes > 0 && symmetric_ && next_.src != next_.dst)
      cells_.push_back({next_.dst, next_.src, next_.bytes});
    // An array goes down its columns, and a symmetric one starts each at the diagonal.
    if (++next_.src == ranks_) next_ = {symmetric_ ? next_.dst + 1 : 0, next_.dst + 1};
  }

  const Source& source_;
  bool banner_seen_ = false;
  bool array_ = false;
  bool no_values_ = false;
  bool symmetric_ = false;
  Rank ranks_ = 0;
  std::uint64_t expected_ = 0;
  std::uint64_t entries_ = 0;
  Cell next_;
  std::vector<Cell> cells_;
};

}  // namespace

bool is_matrix_market(const Source& source) {
  const std::string start = lowercase(trim(source.text).substr(0, 14));
  return start == "%%matrixmarket" || start.starts_with("%matrixmarket");
}

Trace read_matrix_market(const Source& source) {
  MatrixMarketReader reader(source);
  for_each_line(source.text, source.name, [&](std::string_view line) { reader.read_line(line); });
  return reader.finish();
}

}  // namespace a2av
