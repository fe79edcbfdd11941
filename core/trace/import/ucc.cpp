// The pattern files of UCC's ucc_perftest: an INI file with one [collective] section per call.

#include <array>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/named.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/import/formats.hpp"

namespace a2av {
namespace {

constexpr auto ucc_datatypes = std::to_array<Named<Bytes>>({{"int8", 1},
                                                            {"uint8", 1},
                                                            {"int16", 2},
                                                            {"uint16", 2},
                                                            {"float16", 2},
                                                            {"bfloat16", 2},
                                                            {"int32", 4},
                                                            {"uint32", 4},
                                                            {"float32", 4},
                                                            {"int64", 8},
                                                            {"uint64", 8},
                                                            {"float64", 8},
                                                            {"float32_complex", 8},
                                                            {"int128", 16},
                                                            {"uint128", 16},
                                                            {"float128", 16},
                                                            {"float64_complex", 16},
                                                            {"float128_complex", 32}});

std::string_view without_comment(std::string_view line) {
  return trim(line.substr(0, line.find_first_of(";#")));
}

class UccReader {
 public:
  explicit UccReader(const Source& source) : source_(source), builder_(trace_) {}

  void read_line(std::string_view line) {
    line = without_comment(line);
    if (in_counts_ && !line.starts_with('[')) return read_counts(line);
    if (line.starts_with('[')) {
      end_section();
      in_collective_ = lowercase(line) == "[collective]";
    } else if (in_collective_ && !line.empty()) {
      const std::size_t equals = line.find('=');
      if (equals == std::string_view::npos) fail("{} is not a `name = value` line", excerpt(line));
      read_setting(lowercase(trim(line.substr(0, equals))), trim(line.substr(equals + 1)));
    }
  }

  void end_section() {
    if (!in_collective_) return;
    if (in_counts_) fail("the counts before this point lack their closing brace");
    const auto ranks = team_size_.value_or(static_cast<Rank>(std::llround(std::sqrt(counts_.size()))));
    if (counts_.empty() || counts_.size() != std::uint64_t{ranks} * ranks) {
      fail("the collective that ends here has {}, and a team of {} needs {}",
           count_of(counts_.size(), "count"), ranks, std::uint64_t{ranks} * ranks);
    }
    if (!element_ && !source_.options.element_size)
      fail("the collective that ends here has no datatype; give --element-size");
    const Bytes element = source_.options.element_size ? *source_.options.element_size : *element_;
    std::vector<Cell> cells;
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      if (counts_[i] > 0)
        cells.push_back({static_cast<Rank>(i / ranks), static_cast<Rank>(i % ranks),
                         multiply_bytes(counts_[i], element)});
    }
    trace_.ranks = std::max(trace_.ranks, ranks);
    builder_.call(builder_.pattern(builder_.group(whole_group(ranks)), std::move(cells)));
    counts_.clear();
    team_size_.reset();
    element_.reset();
  }

  Trace take() {
    if (trace_.groups.size() > 1)
      trace_.notes.emplace_back("the teams differ in size, and each is assumed to start at rank 0");
    return std::move(trace_);
  }

 private:
  void read_setting(const std::string& name, std::string_view value) {
    if (name == "type" && lowercase(value) != "alltoallv")
      fail("the type is {}, and only ALLTOALLV is a matrix", excerpt(value));
    if (name == "team_size") team_size_ = checked_rank_count(parse_count(value));
    if (name == "datatype" && !source_.options.element_size) element_ = row_named(ucc_datatypes, value).value;
    if (name != "counts") return;
    in_counts_ = true;
    read_counts(value);
  }

  void read_counts(std::string_view line) {
    for (const std::string_view count : words(line, "{}, \t")) counts_.push_back(parse_count(count));
    in_counts_ = line.find('}') == std::string_view::npos;
  }

  const Source& source_;
  Trace trace_;
  TraceBuilder builder_;
  bool in_collective_ = false;
  bool in_counts_ = false;
  std::optional<Rank> team_size_;
  std::optional<Bytes> element_;
  std::vector<std::uint64_t> counts_;
};

}  // namespace

bool is_ucc(const Source& source) {
  for (Lines lines(source.text); lines.next() && lines.number() < 1000;) {
    if (trim(lines.line()).starts_with('[') && lowercase(without_comment(lines.line())) == "[collective]")
      return true;
  }
  return false;
}

Trace read_ucc(const Source& source) {
  UccReader reader(source);
  for_each_line(
      source.text, source.name, [&](std::string_view line) { reader.read_line(line); },
      [&] { reader.end_section(); });
  return reader.take();
}

}  // namespace a2av
