#include "model/fit/times_table.hpp"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cmath>
#include <map>
#include <tuple>

#include "core/base/error.hpp"
#include "core/base/quantile.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av::model {
namespace {

constexpr std::size_t max_table_rows = 100'000;

/// "MPI_Alltoallv", "osu_alltoallv" and "All-to-Allv Personalized Exchange Latency Test" are all "alltoallv".
std::string function_in(std::string_view title) {
  std::string name = lowercase(title);
  std::erase_if(name, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  for (const char* filler : {"osu", "mpi", "personalizedexchange", "test"}) boost::erase_first(name, filler);
  if (name == "latency") return "pingpong";
  boost::erase_first(name, "latency");
  if (name == "reducescatter") return "reduce_scatter";
  return name == "broadcast" ? "bcast" : printable(name);
}

std::string algorithm_in(std::string_view text) {
  std::string name = printable(lowercase(trim(text)));
  std::ranges::replace(name, '_', '-');
  std::ranges::replace(name, ' ', '-');
  if (name == "library" || name == "default" || name == "-") return {};
  return name == "basic-linear" ? "linear" : name == "modified-bruck" ? "bruck" : name;
}

Rank rank_count(std::uint64_t count) {
  if (count == 0 || count > max_ranks) fail("{} nodes or ranks are out of all proportion", count);
  return static_cast<Rank>(count);
}

/// A block of either benchmark is a title, perhaps the processes, a header, and lines of numbers. All else is
/// the job's own output.
class OutputReader {
 public:
  OutputReader(const std::string& name, const TableFacts& facts) : name_(name), facts_(facts) {}

  void read(std::string_view line) {
    std::vector<std::string_view> parts = words(line);
    // A launcher may put a rank's number in front.
    if (!parts.empty() && parts[0].ends_with(':')) parts.erase(parts.begin());
    if (parts.empty()) return;
    if (!parts[0].starts_with('#')) return read_numbers(parts);
    if (parts[0] == "#") parts.erase(parts.begin());
    const auto starts = [&](std::string_view word) { return !parts.empty() && lowercase(parts[0]) == word; };
    if (starts("osu")) {
      std::string title;
      for (const std::string_view word : parts) title += word.find('.') == std::string_view::npos ? word : "";
      begin(title, true);
    } else if (starts("benchmarking") && parts.size() > 1) {
      begin(parts[1], false);
    } else if (starts("#processes") && parts.size() > 2) {
      processes_ = rank_count(parse_count(parts[2]));
    } else if (starts("size") || (of_osu_ && starts("avg"))) {
      columns_ = {starts("size"), starts("size") ? 1 : 0};
    } else if (starts("#bytes") || starts("#repetitions")) {
      const auto time = std::ranges::find_if(
          parts, [](std::string_view part) { return part == "t_max[usec]" || part == "t[usec]"; });
      if (time != parts.end()) columns_ = {starts("#bytes"), time - parts.begin()};
    }
  }

  bool has_blocks = false;
  std::size_t uneven = 0;  ///< lines of runs whose last node was not full
  std::vector<TimesRow> rows;

 private:
  void begin(std::string_view title, bool of_osu) {
    has_blocks = true;
    function_ = function_in(title);
    of_osu_ = of_osu;
    processes_ = 0;
    columns_.reset();
  }

  void read_numbers(std::span<const std::string_view> parts) {
    if (!has_blocks || !columns_ || parts.size() <= columns_->second) return;
    std::vector<double> numbers;
    for (const std::string_view part : parts.first(columns_->second + 1)) {
      std::string number(part);
      std::ranges::replace(number, ',', '.');
      if (!(numbers.emplace_back(as_number(number).value_or(-1)) >= 0)) return;
    }
    if (of_osu_ ? !facts_.nodes : !facts_.ranks_per_node)
      fail("it does not say which ranks shared a node. Name it as {}:NODESxRANKS_PER_NODE{}", name_,
           of_osu_ ? "" : ", or give --ranks-per-node");
    const Rank per_node = facts_.ranks_per_node.value();
    const std::uint64_t launched = std::uint64_t{facts_.nodes.value_or(max_ranks)} * per_node;
    // IMB also runs on the launch's first ranks alone.
    const std::uint64_t ranks = of_osu_ ? launched : processes_;
    if (ranks == 0) return;
    if (ranks > launched) fail("it has {} processes, and its name only {}", ranks, launched);
    const std::uint64_t nodes = (ranks - 1) / per_node + 1;
    if (ranks != nodes * per_node && nodes > 1) {
      ++uneven;
      return;
    }
    rows.push_back({function_, "", facts_.library, rank_count(nodes), rank_count(ranks / nodes),
                    columns_->first ? parse_count(parts[0]) : 0, numbers.back() / 1e6});
  }

  const std::string& name_;
  const TableFacts& facts_;
  std::string function_;
  bool of_osu_ = false;
  Rank processes_ = 0;
  std::optional<std::pair<bool, std::size_t>> columns_;  ///< whether the first has the bytes, and the time's
};

std::vector<TimesRow> rows_of_table(std::string_view text, const std::string& name, const TableFacts& facts) {
  enum : std::uint8_t {
    function,
    nodes,
    per_node,
    bytes,
    seconds,
    milliseconds,
    microseconds,
    library,
    algorithm
  };
  const std::array columns{
      Column{{"function", "benchmark", "collective"}},
      Column{{"nodes", "hosts"}},
      Column{{"ranks_per_node", "ppn", "tasks_per_node", "processes_per_node"}, !facts.ranks_per_node},
      Column{{"bytes", "size", "size_bytes", "message_size"}},
      Column{{"time_s", "seconds"}, false},
      Column{{"time_ms", "latency_ms"}, false},
      Column{{"time_us", "time_usec", "latency_us", "time_µs", "time_μs"}, false},
      Column{{"library", "mpi"}, false},
      Column{{"algorithm"}, false}};
  if (!find_header(text, name, columns))
    fail(
        "{} is no trace, no output of OSU or IMB, and no table with the columns function, nodes, "
        "ranks_per_node, bytes and time_s",
        name);
  std::vector<TimesRow> rows;
  read_table(text, name, columns, [&](const TableRow& row) {
    const std::size_t time = row.has(seconds) ? seconds : row.has(milliseconds) ? milliseconds : microseconds;
    if (!row.has(time)) fail("the header has no time with its unit: time_s, time_ms or time_us");
    if (row.text(time).empty() || is_total(row.text(function))) return;
    const auto optional = [&](std::size_t column) { return row.has(column) ? row.text(column) : ""; };
    rows.push_back({function_in(row.text(function)), algorithm_in(optional(algorithm)),
                    facts.library.empty() ? std::string(optional(library)) : facts.library,
                    rank_count(row.count(nodes)),
                    row.has(per_node) ? rank_count(row.count(per_node)) : facts.ranks_per_node.value(),
                    row.count(bytes), row.number(time) / std::pow(1000, time - seconds)});
    if (rows.back().seconds < 0) fail("its time is below 0");
  });
  return rows;
}

}  // namespace

TimesTable parse_times(std::string_view text, const std::string& name, const TableFacts& facts) {
  OutputReader reader(name, facts);
  for_each_line(text, name, [&](std::string_view line) { reader.read(line); });
  if (reader.uneven > 0 && reader.rows.empty())
    fail("the processes of {} do not fill nodes of {} ranks", name, facts.ranks_per_node.value());
  if (reader.uneven > 0) note(fmt::format("{}: runs whose last node was not full are left out", name));
  // A table may have a benchmark's title above it.
  const bool is_output =
      !reader.rows.empty() || (reader.has_blocks && lowercase(text).find("nodes") == std::string::npos);
  const std::vector<TimesRow> rows = is_output ? std::move(reader.rows) : rows_of_table(text, name, facts);
  if (rows.empty()) fail("{} has no times", name);
  if (rows.size() > max_table_rows) fail("{} has over {} rows", name, format_count(max_table_rows));

  const auto key = [](const TimesRow& row) {
    return std::tie(row.function, row.algorithm, row.library, row.nodes, row.ranks_per_node, row.bytes);
  };
  std::map<decltype(key(rows[0])), std::pair<const TimesRow*, std::vector<double>>> repeats;
  for (const TimesRow& row : rows)
    repeats.try_emplace(key(row), &row, std::vector<double>()).first->second.second.push_back(row.seconds);
  TimesTable table{name, {}};
  for (auto& [same, each] : repeats)
    table.rows.emplace_back(*each.first).seconds = median(std::move(each.second));
  return table;
}

}  // namespace a2av::model
