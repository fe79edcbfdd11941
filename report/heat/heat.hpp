#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/base/named.hpp"
#include "core/trace/trace.hpp"

// A matrix made ready for drawing: binned to a size, and sorted into classes of bytes.

namespace a2av {

struct HeatGrid {
  std::string title;
  std::string subtitle;
  std::string unit;                 ///< "rank" or "node"
  std::vector<std::string> labels;  ///< per bin: its first world rank, or its first host
  Rank per_bin = 1;
  /// Row by row. A bin holds its largest cell.
  std::vector<Bytes> cells;
  std::vector<double> node_edges;  ///< where, in bins, the host changes

  [[nodiscard]] std::size_t size() const { return labels.size(); }
};

/// One pattern, or else the weighted sum, in at most `max_bins` rows and columns.
HeatGrid heat_grid(const Trace& trace, std::optional<Id> pattern, bool by_node, std::size_t max_bins);

/// The same for a picture that can be zoomed: the cells themselves, as long as there is room for them.
struct HeatCells {
  std::string title;
  Rank size = 0;
  Rank per_bin = 1;  ///< each cell is the largest of a square this wide, and each total of a run this long
  std::vector<Cell> cells;
  Bytes least = 0;
  Bytes most = 0;
  std::vector<Bytes> sent;
  std::vector<Bytes> received;
  // These three are empty if there is no room for them.
  std::vector<std::pair<Rank, Rank>> runs;  ///< from a position on, the world ranks count up from a rank
  std::vector<Rank> host_starts;            ///< the positions at which the host changes
  std::vector<std::string> hosts;

  /// Its world rank, or its host's name.
  [[nodiscard]] std::string name_at(Rank position, bool by_node) const;
};

/// `room` is about how many cells and totals it may hold.
HeatCells heat_cells(const Trace& trace, std::optional<Id> pattern, bool by_node, std::size_t room);
HeatGrid heat_grid(const HeatCells& heat, bool by_node, std::size_t max_bins);

enum class Scale { decades, log, linear };
inline constexpr auto scale_names = std::to_array<Named<Scale>>(
    {{"decades", Scale::decades}, {"log", Scale::log}, {"linear", Scale::linear}});
inline constexpr std::size_t max_heat_classes = 10;

/// Class 0 is no bytes. Class k reaches up to and including `edges[k - 1]`, and the last has no end.
struct HeatClasses {
  std::vector<Bytes> edges;
  std::vector<std::string> labels;  ///< per class

  [[nodiscard]] std::size_t class_of(Bytes bytes) const;
};

HeatClasses heat_classes(const HeatGrid& grid, Scale scale);
HeatClasses heat_classes(Bytes least, Bytes most, Scale scale);
/// The user's own edges, which must rise.
HeatClasses heat_classes(const std::vector<Bytes>& edges);

}  // namespace a2av
