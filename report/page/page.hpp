#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/quantile.hpp"
#include "report/heat/heat.hpp"
#include "report/page/timed_calls.hpp"

// The content of a report. Every figure is a table, whose columns' roles say how `charts/` draws it; so each
// can be hovered and saved in the same way. viewer/types.js describes the same shapes.

namespace a2av::page {

struct Series {
  std::string name;
  /// text, id, count, bytes, seconds, rate, ratio, share or number
  std::string unit;
  /// label, value, stack, low, high, group, verdict, or a box's least, q1, q3 and most. Otherwise only for
  /// hovering and saving.
  std::string role{};
  std::vector<double> numbers{};
  std::vector<std::string> texts{};
};

/// A cell of a figure's row.
struct Value {
  Value(std::string text) : value(std::move(text)) {}
  Value(const char* text) : value(text) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> Value(Number number) : value(static_cast<double>(number)) {}

  std::variant<double, std::string> value;
};

struct HeatMap {
  std::string name;
  std::string detail;
  HeatCells ranks;
  std::optional<HeatCells> nodes;
};

/// A mark that is named above its figure, with a control that goes there.
struct Highlight {
  std::string text;
  std::size_t row = 0;  ///< of the figure's table, or of a heat map
  std::size_t column = 0;
  std::size_t map = 0;
};

struct Figure {
  /// table, bars, rows, dots, boxes, curves, fabric, heat, timeline or lanes
  std::string kind;
  std::string title;
  std::string note;
  std::vector<Series> columns{};
  bool wide = false;
  double threshold = unknown;   ///< dots: half the width of the band around 1
  std::string omitted{};        ///< which rows it has, if not all. It goes with whatever is saved.
  std::string shares_axis{};    ///< figures with the same text here have one axis
  std::vector<double> reach{};  ///< the least and the most that its axis must show; see `finish_figures`
  std::vector<std::string> legend{};  ///< bars: the groups, in the order of their colours
  std::vector<Highlight> highlights{};
  std::vector<HeatMap> maps{};
  std::optional<TimedCalls> timeline{};

  /// One value per column.
  void add(const std::vector<Value>& row);
  /// Notes that only `shown` of `all` are there, if they are fewer: "The heaviest 12 of 23 cases."
  void keep(std::string_view which, std::size_t shown, std::size_t all, std::string_view noun);
  /// Notes that a bar stands for several ranks, if it does.
  void bin(std::size_t ranks);

  [[nodiscard]] std::size_t rows() const;
  /// The first column with that role, or null.
  [[nodiscard]] const Series* column(std::string_view role) const;
  /// One per row, which is unknown or empty if no column has the role.
  [[nodiscard]] std::vector<double> numbers(std::string_view role) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view role) const;
  /// Per row, its value or the top of its stack.
  [[nodiscard]] std::vector<double> lengths() const;
};

struct Headline {
  std::string label;
  std::string value;
  std::string detail{};
};

/// What a section says of one trace, result or comparison.
struct Block {
  std::string title;
  std::string subtitle{};
  std::vector<Headline> headlines{};
  std::vector<std::string> findings{};
  std::vector<std::string> warnings{};
  std::vector<Figure> figures{};
};

/// In the order in which a reader wants them.
enum class Topic {
  whole_job,
  platforms,
  trend,
  trace,
  explanation,
  tuning,
  agreement,
  variants,
  result,
  mismatch
};

/// What a page opens with: a few plain sentences on one input, or on one comparison.
struct Answer {
  Topic topic;
  std::string about;
  std::vector<std::string> sentences{};
  std::string advice{};  ///< what to do next. It may end in a command.
  std::string trace{};   ///< the name of the one that it concerns, if any
};

struct Page {
  std::string title;
  std::string origin;
  std::vector<Answer> answers{};
  std::vector<Block> summary{};
  std::vector<Block> patterns{};
  std::vector<Block> time{};
  std::vector<Block> replay{};
  std::vector<Block> tuning{};
  std::vector<Block> suite{};
  std::vector<Block> scaling{};
  std::vector<Block> trend{};
  std::vector<Block> platforms{};
  std::vector<Block> fabric{};
};

inline constexpr auto sections =
    std::to_array<Named<std::vector<Block> Page::*>>({{"Summary", &Page::summary},
                                                      {"Patterns", &Page::patterns},
                                                      {"Time", &Page::time},
                                                      {"Replay", &Page::replay},
                                                      {"Tuning", &Page::tuning},
                                                      {"Suite", &Page::suite},
                                                      {"Scaling", &Page::scaling},
                                                      {"Trend", &Page::trend},
                                                      {"Platforms", &Page::platforms},
                                                      {"Fabric", &Page::fabric}});

/// Drops the figures without rows and the columns without values, and gives each figure its `reach`.
void finish_figures(Page& page);

}  // namespace a2av::page
