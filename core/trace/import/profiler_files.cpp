#include "core/trace/import/profiler_files.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/machine.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/import/formats.hpp"

namespace a2av::profiler {
namespace {

/// Far above a real capture, whose matrices collective_profiler keeps in memory.
constexpr std::uint32_t max_call_number = 50'000'000;

/// Whether the line starts with `key`. If so, it is left with what follows.
bool take(std::string_view& line, std::string_view key) {
  if (!line.starts_with(key)) return false;
  line = trim(line.substr(key.size()));
  return true;
}

std::string_view after(std::string_view line, char mark) { return trim(line.substr(line.find(mark) + 1)); }

/// Collects a matrix whose rows may each stand for several ranks.
class Matrix {
 public:
  Counts counts;
  Bytes element = 0;
  bool may_be_alltoall = true;

  void add_row(const Group& ranks, std::string_view line) {
    if (counts.ranks == 0 || element == 0)
      fail("the counts come before the number of ranks and the datatype's size");
    const auto fields = words(line);
    if (rows_ == 0) counts.of_alltoall = may_be_alltoall && fields.size() == 1 && counts.ranks > 1;
    const Rank expected = counts.of_alltoall ? 1 : counts.ranks;
    if (fields.size() != expected) fail("the row has {}, not {}", count_of(fields.size(), "count"), expected);
    seen_.resize(counts.ranks);
    std::vector<Cell> row;
    for (Rank peer = 0; peer < counts.ranks; ++peer) {
      if (const Bytes bytes = multiply_bytes(parse_count(fields[peer % expected]), element))
        row.push_back({0, peer, bytes});
    }
    require_memory(2.0 * sizeof(Cell) * static_cast<double>(row.size() * ranks.size()), "the matrix");
    for (const Rank rank : ranks) {
      if (rank >= counts.ranks || seen_[rank]) fail("the row of rank {} is one too many", rank);
      seen_[rank] = true;
      ++rows_;
      for (const Cell& cell : row) counts.cells.push_back({rank, cell.dst, cell.bytes});
    }
  }

  [[nodiscard]] Rank rows() const { return rows_; }

  Counts finish() {
    if (rows_ == 0 || rows_ != counts.ranks)
      fail("the matrix ends after {} of its {}", rows_, count_of(counts.ranks, "row"));
    normalise(counts.cells);
    if (counts.of_alltoall && !counts.cells.empty() &&
        (counts.cells.size() != std::uint64_t{counts.ranks} * counts.ranks ||
         std::ranges::any_of(counts.cells,
                             [&](const Cell& cell) { return cell.bytes != counts.cells[0].bytes; })))
      fail("the rows have one count each, as those of MPI_Alltoall do, but the counts differ");
    return std::move(counts);
  }

 private:
  std::vector<bool> seen_;
  Rank rows_ = 0;
};

/// "/path/lib.so(function+0x12) [0x2b17]", as backtrace_symbols writes it.
Frame frame_in(std::string_view line) {
  const std::size_t open = line.find('(');
  const std::size_t plus = line.find('+', open);
  const std::size_t close = line.find(')', open);
  Frame frame{std::string(trim(line.substr(0, std::min(open, line.find('[')))))};
  if (plus < close) frame.function = line.substr(open + 1, plus - open - 1);
  const std::size_t hex = line.find("0x", plus < close && frame.function.empty() ? plus : line.rfind('['));
  if (hex != std::string_view::npos)
    std::from_chars(line.data() + hex + 2, line.data() + line.size(), frame.address, 16);
  return frame;
}

}  // namespace

std::vector<Counts> read_counters(const std::string& path) {
  std::vector<Counts> all;
  Matrix matrix;
  const auto read_line = [&](std::string_view line) {
    if (take(line, "Number of ranks:")) {
      if (matrix.counts.ranks != 0) fail("the block before this one has no END DATA");
      matrix.counts.ranks = checked_rank_count(parse_count(line));
    } else if (take(line, "Datatype size:")) {
      matrix.element = parse_count(line);
    } else if (take(line, "Alltoallv calls")) {
      matrix.may_be_alltoall = false;
    } else if (take(line, "Count:")) {
      matrix.counts.calls = parse_ranges(after(line, '-'), max_call_number);
      const std::uint64_t said = parse_count(line.substr(0, line.find(' ')));
      if (said != matrix.counts.calls.size())
        fail("it says {} and lists {}", count_of(said, "call"), matrix.counts.calls.size());
    } else if (take(line, "Rank(s)")) {
      matrix.add_row(parse_ranges(line.substr(0, line.find(':')), max_ranks), after(line, ':'));
    } else if (take(line, "END DATA")) {
      if (matrix.counts.calls.empty()) fail("the block has no `Count:` line to list its calls");
      all.push_back(matrix.finish());
      matrix = {};
    }
  };
  for_each_line(read_text(path), path, read_line, [&] {
    if (matrix.counts.ranks != 0) fail("the file is cut off inside a block of counts");
  });
  return all;
}

CallCounts read_call_counts(const std::string& path) {
  Matrix sent;
  Matrix received;
  Matrix* current = nullptr;
  CallCounts counts;
  const auto read_line = [&](std::string_view line) {
    if (take(line, "Send datatype size:")) {
      sent.element = parse_count(line);
    } else if (take(line, "Recv datatype size:")) {
      received.element = parse_count(line);
    } else if (take(line, "Comm size:")) {
      sent.counts.ranks = received.counts.ranks = checked_rank_count(parse_count(line));
    } else if (line == "Send counts" || line == "Recv counts") {
      current = line == "Send counts" ? &sent : &received;
    } else if (current != nullptr && !line.empty()) {
      current->add_row({current->rows()}, line);
    }
  };
  for_each_line(read_text(path), path, read_line, [&] {
    counts = {sent.finish(), received.rows() == 0 ? Counts() : received.finish()};
  });
  return counts;
}

std::vector<RankLocation> read_locations(const std::string& path) {
  std::vector<RankLocation> locations;
  for_each_line(read_text(path), path, [&](std::string_view line) {
    if (take(line, "Calls:")) locations.push_back({parse_ranges(line, max_call_number), {}, {}});
    if (locations.empty()) return;
    if (take(line, "COMM_WORLD ranks:")) locations.back().ranks = parse_ranges(line, max_ranks);
    if (take(line, "Rank ")) locations.back().hosts.emplace_back(after(line, ':'));
  });
  return locations;
}

std::map<std::uint32_t, std::vector<std::int64_t>> read_times(const std::string& path) {
  std::string text = read_text(path);
  text.erase(text.find_last_of("\r\n") + 1);  // a line without its end may have lost digits
  std::map<std::uint32_t, std::vector<std::int64_t>> times;
  std::vector<std::int64_t>* current = nullptr;
  for_each_line(text, path, [&](std::string_view line) {
    if (take(line, "# Call")) {
      current =
          &times[static_cast<std::uint32_t>(std::min<std::uint64_t>(parse_count(line), max_call_number))];
      current->clear();
    } else if (current != nullptr && !line.empty() && !line.starts_with("FORMAT_VERSION")) {
      const double seconds = parse_number(line);
      if (seconds < 0 || seconds > 1e8) fail("{} is not a duration", excerpt(line));
      current->push_back(std::llround(seconds * 1e9));
    }
  });
  return times;
}

Backtrace read_backtrace(const std::string& path, Rank lead) {
  Backtrace backtrace;
  bool in_trace = false;
  for_each_line(read_text(path), path, [&](std::string_view line) {
    if (line.starts_with('#')) {
      in_trace = line == "# Trace";
    } else if (in_trace && !line.empty()) {
      const Frame frame = frame_in(line);
      if (frame.module.find("liballtoall") == std::string::npos) backtrace.site.push_back(frame);
    } else if (take(line, "COMM_WORLD rank:")) {
      lead = checked_rank(parse_count(line));
    } else if (take(line, "Calls:")) {
      for (const std::uint32_t call : parse_ranges(line, max_call_number))
        backtrace.calls[lead].push_back(call);
    }
  });
  return backtrace;
}

}  // namespace a2av::profiler
