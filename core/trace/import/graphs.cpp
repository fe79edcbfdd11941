// Sums of traffic between pairs, as other tools write them. Each becomes a trace of one call.

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/import/formats.hpp"

namespace a2av {
namespace {

constexpr std::string_view field_ends = " \t,;|\"";

Trace trace_of_pairs(const Source& source, std::vector<Cell> cells, Rank ranks) {
  for (const Cell& cell : cells) ranks = std::max({ranks, cell.src + 1, cell.dst + 1});
  if (cells.empty()) fail("{} has no messages", source.name);
  return trace_of_matrices(std::max(ranks, source.options.ranks.value_or(0)), {std::move(cells)});
}

/// Whether one of its first lines has all these words, in any letter case.
bool has_line_with(const Source& source, std::initializer_list<std::string_view> parts) {
  for (Lines lines(source.text.substr(0, 1 << 16)); lines.next();) {
    const std::string line = lowercase(lines.line());
    if (std::ranges::all_of(parts,
                            [&](std::string_view part) { return line.find(part) != std::string::npos; }))
      return true;
  }
  return false;
}

/// The pair of "0 --> 1 ..." or "0->1 ...", and the words after it.
std::optional<std::pair<Cell, std::vector<std::string_view>>> arrow_in(std::string_view line) {
  const std::size_t head = line.find("->");
  if (head == std::string_view::npos) return std::nullopt;
  const auto before = words(line.substr(0, head), std::string(field_ends) + "-");
  auto after = words(line.substr(head + 2), " \t;|\"");
  if (before.size() != 1 || !as_number(before[0])) return std::nullopt;
  if (after.empty()) fail("the line is cut off");
  const Cell cell{checked_rank(parse_count(before[0])), checked_rank(parse_count(after[0]))};
  after.erase(after.begin());
  return std::pair(cell, std::move(after));
}

/// The numbers of a METIS file, line by line. An empty line is a vertex without edges.
struct MetisLines {
  explicit MetisLines(std::string_view text) {
    for (Lines lines(text); lines.next();) {
      const auto fields = words(lines.line());
      if (!fields.empty() && fields[0].find_first_of("%#") == 0) continue;
      if (!header.empty()) vertices.push_back(fields);
      if (header.empty() && !fields.empty() && as_number(fields[0])) header = fields;
      if (header.size() > 4) return;
    }
    if (header.size() < 2) return;
    const double count = as_number(header[0]).value_or(0);
    while (static_cast<double>(vertices.size()) > count && vertices.back().empty()) vertices.pop_back();
    if (static_cast<double>(vertices.size()) > count) std::erase(vertices, std::vector<std::string_view>());
    const std::string format = "00" + std::string(header.size() > 2 ? header[2] : "0");
    per_edge = format.ends_with('1') ? 2 : 1;
    const double weights = header.size() > 3 ? as_number(header[3]).value_or(1) : 1;
    skipped = static_cast<std::size_t>(std::clamp(weights, 1.0, 1e6)) * (format.end()[-2] == '1' ? 1 : 0) +
              (format.end()[-3] == '1' ? 1 : 0);
    std::size_t entries = 0;
    for (const auto& fields : vertices) entries += fields.size() - std::min(skipped, fields.size());
    fits = format.find_first_not_of("01") == std::string::npos &&
           static_cast<double>(vertices.size()) == count && entries > 0 &&
           as_number(header[1]) == static_cast<double>(entries) / 2 / static_cast<double>(per_edge);
  }

  std::vector<std::string_view> header;
  std::vector<std::vector<std::string_view>> vertices;
  std::size_t skipped = 0;  ///< a vertex's size and weights
  std::size_t per_edge = 1;
  bool fits = false;  ///< it has the vertices and the edges that its header says
};

}  // namespace

bool is_aps_pairs(const Source& source) { return has_line_with(source, {"rank", "-->", "volume("}); }

Trace read_aps_pairs(const Source& source) {
  std::optional<std::size_t> column;
  double unit = 0;
  std::vector<Cell> cells;
  for_each_line(source.text, source.name, [&](std::string_view line) {
    if (const auto row = arrow_in(line); row && column) {
      if (row->second.size() <= *column) fail("the line is cut off");
      const double bytes = parse_number(row->second[*column]) * unit;
      if (bytes < 0 || bytes > 1e18) fail("the volume is out of range");
      return cells.push_back({row->first.src, row->first.dst, static_cast<Bytes>(std::round(bytes))});
    }
    const std::string lower = lowercase(line);
    const std::size_t head = lower.find("-->");
    const auto names = words(std::string_view(lower).substr(std::min(head, lower.size())), field_ends);
    for (std::size_t i = 2; i < names.size() && !column; ++i) {
      if (!names[i].starts_with("volume(") || names[i] == "volume(%)") continue;
      column = i - 2;
      unit = static_cast<double>(parse_size("1" + std::string(names[i].substr(7, names[i].size() - 8))));
    }
  });
  Trace trace = trace_of_pairs(source, std::move(cells), 0);
  trace.notes = {"the one call is the sum of the whole run, as far as the report has its pairs and digits"};
  return trace;
}

bool is_htsim_flows(const Source& source) {
  return has_line_with(source, {"->", "size"}) && has_line_with(source, {"nodes"}) &&
         has_line_with(source, {"connections"});
}

Trace read_htsim_flows(const Source& source) {
  Rank ranks = 0;
  std::optional<std::uint64_t> connections;
  std::vector<Cell> cells;
  for_each_line(source.text, source.name, [&](std::string_view text) {
    const std::string line = lowercase(text);
    if (auto flow = arrow_in(line)) {
      auto& [cell, fields] = *flow;
      const auto size = std::ranges::find(fields, "size");
      if (fields.end() - size < 2) fail("the flow has no size");
      return cells.push_back({cell.src, cell.dst, source.bytes(parse_count(size[1]))});
    }
    const auto fields = words(line, field_ends);
    if (fields.size() == 2 && fields[0] == "nodes") ranks = checked_rank_count(parse_count(fields[1]));
    if (fields.size() == 2 && fields[0] == "connections") connections = parse_count(fields[1]);
  });
  if (connections.value_or(cells.size()) != cells.size())
    fail("{} announces {}, and has {}", source.name, count_of(*connections, "connection"), cells.size());
  Trace trace = trace_of_pairs(source, std::move(cells), ranks);
  trace.notes = {"all flows are in one call, whatever their starts and triggers"};
  return trace;
}

/// A square of numbers is a matrix, even if it could be a graph.
bool is_metis_graph(const Source& source) {
  const MetisLines graph(source.text);
  return graph.fits && (graph.vertices.size() + 1 != graph.header.size() ||
                        std::ranges::any_of(graph.vertices, [&](const auto& row) {
                          return row.size() != graph.header.size();
                        }));
}

Trace read_metis_graph(const Source& source) try {
  const MetisLines graph(source.text);
  const Rank ranks = checked_rank_count(graph.vertices.size());
  std::vector<Cell> cells;
  for (Rank vertex = 0; vertex < ranks; ++vertex) {
    const auto& fields = graph.vertices[vertex];
    for (std::size_t at = graph.skipped; at < fields.size(); at += graph.per_edge) {
      const std::uint64_t peer = parse_count(fields[at]);
      if (peer == 0 || peer > ranks || at + graph.per_edge > fields.size())
        fail("vertex {} has an edge without a weight, or to no vertex from 1 to {}", vertex + 1, ranks);
      cells.push_back({vertex, static_cast<Rank>(peer - 1),
                       source.bytes(graph.per_edge == 2 ? parse_count(fields[at + 1]) : 1)});
    }
  }
  Trace trace = trace_of_pairs(source, std::move(cells), ranks);
  trace.notes = {"an edge's weight is taken as the size of a message each way"};
  return trace;
} catch (const Error& error) {
  fail("{}: {}", source.name, error.what());
}

}  // namespace a2av
