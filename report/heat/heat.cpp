#include "report/heat/heat.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/units.hpp"
#include "core/trace/traffic.hpp"
#include "report/export/matrices.hpp"

namespace a2av {
namespace {

constexpr int fitted_steps = 8;
/// The colours span at least this factor, so that cells that are nearly equal look so.
constexpr Bytes least_colour_span = 4;

/// The hosts of a matrix's ranks take their place, in the order in which they first appear.
Matrix by_host(const Trace& trace, const Matrix& matrix) {
  Matrix nodes{{}, matrix.cells};
  std::map<HostId, Rank> places;
  Group place_of;
  for (const Rank rank : matrix.ranks) {
    const auto [entry, added] =
        places.try_emplace(trace.processes[rank].host, static_cast<Rank>(places.size()));
    if (added) nodes.ranks.push_back(number_of(entry->first));
    place_of.push_back(entry->second);
  }
  for (Cell& cell : nodes.cells) cell = {place_of[cell.src], place_of[cell.dst], cell.bytes};
  normalise(nodes.cells);
  return nodes;
}

/// The next number with two significant digits in its binary unit, so that a legend reads easily.
Bytes round_edge(double bytes) {
  const double unit = std::exp2(10 * std::max(0.0, std::floor(std::log2(bytes) / 10)));
  const double digit = std::max(1.0, unit * std::pow(10.0, std::floor(std::log10(bytes / unit)) - 1));
  return static_cast<Bytes>(std::ceil(bytes / digit - 1e-9) * digit);
}

/// Those of collective_profiler, and further ones as far as the cells go.
HeatClasses decade_classes(Bytes most) {
  std::vector<Bytes> edges{10, 100, 1'000, 10'000, 100'000, 1'000'000};
  while (most > 0 && (most - 1) / 10 >= edges.back()) edges.push_back(10 * edges.back());
  while (edges.size() >= max_heat_classes - 1) edges.erase(edges.begin());
  return heat_classes(edges);
}

/// For edges that were fitted to the cells, which go from `least` to `most`.
HeatClasses fitted_classes(const std::vector<Bytes>& edges, Bytes least, Bytes most) {
  HeatClasses classes{edges, {"0"}};
  for (std::size_t i = 0; most > 0 && i <= edges.size(); ++i) {
    const std::string low = format_bytes(static_cast<double>(i == 0 ? least : edges[i - 1]));
    const std::string high = format_bytes(static_cast<double>(i == edges.size() ? most : edges[i]));
    classes.labels.push_back(low == high ? low : fmt::format("{} - {}", low, high));
  }
  return classes;
}

std::string title_of(const Trace& trace, std::optional<Id> pattern) {
  return pattern ? fmt::format("pattern {}, bytes per call", *pattern)
                 : fmt::format("all {}, bytes in total", count_of(trace.calls.size(), "call"));
}

/// Row by row, the largest cell of each square of `per_bin`, so that a lone heavy one is never averaged away.
std::vector<Cell> largest_cells(std::span<const Cell> cells, std::size_t bins, Rank per_bin) {
  std::vector<Cell> largest(bins * bins);
  for (const Cell& cell : cells) {
    Cell& bin = largest[cell.src / per_bin * bins + cell.dst / per_bin];
    if (cell.bytes > bin.bytes) bin = cell;
  }
  return largest;
}

void keep_largest_per_bin(HeatCells& heat) {
  const std::size_t bins = (heat.size + heat.per_bin - 1) / heat.per_bin;
  heat.cells = largest_cells(heat.cells, bins, heat.per_bin);
  normalise(heat.cells);
  for (std::vector<Bytes>* totals : {&heat.sent, &heat.received}) {
    std::vector<Bytes> most(bins);
    for (Rank i = 0; i < heat.size; ++i)
      most[i / heat.per_bin] = std::max(most[i / heat.per_bin], (*totals)[i]);
    *totals = std::move(most);
  }
}

}  // namespace

HeatCells heat_cells(const Trace& trace, std::optional<Id> pattern, bool by_node, std::size_t room) {
  Matrix matrix = matrix_of(trace, pattern);
  if (by_node) matrix = by_host(trace, matrix);
  HeatCells heat;
  heat.title = title_of(trace, pattern);
  heat.title[0] = static_cast<char>(std::toupper(heat.title[0]));
  heat.size = static_cast<Rank>(matrix.ranks.size());
  heat.cells = std::move(matrix.cells);
  heat.sent = heat.received = std::vector<Bytes>(heat.size);
  for (const Cell& cell : heat.cells) {
    heat.sent[cell.src] += cell.bytes;
    heat.received[cell.dst] += cell.bytes;
  }
  if (heat.cells.size() + heat.size > std::max<std::size_t>(room, 1100)) {
    heat.per_bin =
        static_cast<Rank>(std::ceil(heat.size / std::max(32.0, std::sqrt(static_cast<double>(room)) - 2)));
    keep_largest_per_bin(heat);
  }
  for (const Cell& cell : heat.cells) {
    heat.least = heat.least == 0 ? cell.bytes : std::min(heat.least, cell.bytes);
    heat.most = std::max(heat.most, cell.bytes);
  }

  const bool named = has_nodes(trace);
  const auto host_at = [&](Rank i) {
    return by_node ? matrix.ranks[i] : number_of(trace.processes[matrix.ranks[i]].host);
  };
  for (Rank i = 0; i < heat.size; ++i) {
    if (!by_node && (i == 0 || matrix.ranks[i] != matrix.ranks[i - 1] + 1))
      heat.runs.emplace_back(i, matrix.ranks[i]);
    if (named && (i == 0 || host_at(i) != host_at(i - 1))) heat.host_starts.push_back(i);
  }
  const std::size_t room_for_names = std::max<std::size_t>(room / 6, 1100);
  if (heat.runs.size() > room_for_names) heat.runs = {};
  if (heat.host_starts.size() > room_for_names) heat.host_starts = {};
  for (const Rank start : heat.host_starts) heat.hosts.push_back(trace.hosts[host_at(start)]);
  return heat;
}

HeatGrid heat_grid(const Trace& trace, std::optional<Id> pattern, bool by_node, std::size_t max_bins) {
  if (by_node && !has_nodes(trace))
    fail("this trace does not say where its ranks ran; give --ranks-per-node");
  Matrix matrix = matrix_of(trace, pattern);
  HeatGrid grid;
  grid.title = title_of(trace, pattern);
  grid.subtitle = fmt::format("{}, {} in {}", count_of(matrix.ranks.size(), "rank"),
                              format_bytes(static_cast<double>(bytes_of(matrix.cells))),
                              count_of(matrix.cells.size(), pattern ? "message" : "pair"));
  if (pattern) grid.subtitle += ", weight " + format_count(weights_of(trace)[*pattern]);
  grid.unit = by_node ? "node" : "rank";
  if (by_node) matrix = by_host(trace, matrix);

  const std::size_t count = matrix.ranks.size();
  grid.per_bin = static_cast<Rank>((count + max_bins - 1) / max_bins);
  for (std::size_t i = 0; i < count; i += grid.per_bin)
    grid.labels.push_back(by_node ? trace.hosts[matrix.ranks[i]] : std::to_string(matrix.ranks[i]));
  for (const Cell& cell : largest_cells(matrix.cells, grid.size(), grid.per_bin))
    grid.cells.push_back(cell.bytes);
  for (std::size_t i = 1; !by_node && !trace.processes.empty() && i < count; ++i) {
    if (trace.processes[matrix.ranks[i]].host != trace.processes[matrix.ranks[i - 1]].host)
      grid.node_edges.push_back(static_cast<double>(i) / grid.per_bin);
  }
  return grid;
}

HeatGrid heat_grid(const HeatCells& heat, bool by_node, std::size_t max_bins) {
  HeatGrid grid;
  grid.title = heat.title;
  grid.unit = by_node ? "node" : "rank";
  grid.per_bin = static_cast<Rank>(((heat.size + max_bins - 1) / max_bins + heat.per_bin - 1) / heat.per_bin *
                                   heat.per_bin);
  for (Rank i = 0; i < heat.size; i += grid.per_bin) grid.labels.push_back(heat.name_at(i, by_node));
  for (const Cell& cell : largest_cells(heat.cells, grid.size(), grid.per_bin))
    grid.cells.push_back(cell.bytes);
  for (const Rank start : heat.host_starts) {
    if (start > 0 && !by_node) grid.node_edges.push_back(static_cast<double>(start) / grid.per_bin);
  }
  return grid;
}

std::string HeatCells::name_at(Rank position, bool by_node) const {
  if (by_node ? hosts.empty() : runs.empty()) return fmt::format("#{}", position);
  if (by_node)
    return hosts[static_cast<std::size_t>(std::ranges::upper_bound(host_starts, position) -
                                          host_starts.begin()) -
                 1];
  const auto& [start, rank] =
      *(std::ranges::upper_bound(runs, position, {}, &std::pair<Rank, Rank>::first) - 1);
  return std::to_string(rank + position - start);
}

std::size_t HeatClasses::class_of(Bytes bytes) const {
  return bytes == 0 ? 0
                    : 1 + static_cast<std::size_t>(std::ranges::lower_bound(edges, bytes) - edges.begin());
}

HeatClasses heat_classes(const HeatGrid& grid, Scale scale) {
  const Bytes most = std::ranges::max(grid.cells);
  Bytes least = most;
  for (const Bytes bytes : grid.cells) least = bytes == 0 ? least : std::min(least, bytes);
  return heat_classes(least, most, scale);
}

HeatClasses heat_classes(Bytes least, Bytes most, Scale scale) {
  if (scale == Scale::decades) return decade_classes(most);
  if (scale == Scale::linear) least = std::min<Bytes>(1, most);
  if (least < most) least = std::min(least, std::max<Bytes>(1, most / least_colour_span));

  const auto low = static_cast<double>(least);
  const auto high = static_cast<double>(most);
  std::vector<Bytes> edges;
  for (int step = 1; step < fitted_steps && most > least; ++step) {
    const double part = static_cast<double>(step) / fitted_steps;
    const Bytes edge = round_edge(scale == Scale::linear ? high * part : low * std::pow(high / low, part));
    if (edge < most && (edges.empty() || edge > edges.back())) edges.push_back(edge);
  }
  return fitted_classes(edges, least, most);
}

HeatClasses heat_classes(const std::vector<Bytes>& edges) {
  if (edges.size() >= max_heat_classes || edges.front() == 0 ||
      std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end()) {
    fail("give up to {} edges, above 0 and rising", max_heat_classes - 1);
  }
  HeatClasses classes{edges, {"0"}};
  Bytes least = 1;
  for (const Bytes edge : edges) {
    classes.labels.push_back(least == edge ? format_count(edge)
                                           : format_count(least) + " - " + format_count(edge));
    least = edge + 1;
  }
  classes.labels.push_back("> " + format_count(edges.back()));
  for (std::size_t i = 1; i < classes.labels.size(); ++i) classes.labels[i] += " B";
  return classes;
}

}  // namespace a2av
