#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "report/document/timed_calls.hpp"
#include "report/document/words.hpp"
#include "report/heat/heat.hpp"

// Every figure is a table. The terminal prints it. The page draws it by its columns' roles, so each can be
// hovered and saved in the same way. page/viewer/types.js describes the same shapes.

namespace a2av::report {

struct Series {
  std::string name;
  /// text, id, count, bytes, seconds, rate, ratio, share or number
  std::string unit;
  /// label, value, stack, low, high, group, verdict, or a box's least, q1, q3 and most. Otherwise it is not
  /// drawn. `estimate` stands for a value and the two ends of its interval, and `other` for three such
  /// columns that are not drawn.
  std::string role{};
  std::vector<double> numbers{};
  std::vector<std::string> texts{};

  [[nodiscard]] bool is_blank() const;
};

/// A cell of a figure's row, or the three of an estimate.
struct Value {
  Value(std::string text) : value(std::move(text)) {}
  Value(std::string_view text) : value(std::string(text)) {}
  Value(const char* text) : value(text) {}
  Value(const Estimate& estimate) : value(estimate) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> Value(Number number) : value(static_cast<double>(number)) {}

  std::variant<double, std::string, Estimate> value;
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

/// The name of a curve that is no measurement.
inline constexpr std::string_view bound_curve = "bound";

/// The parts of a page, in their order.
enum class Section { summary, patterns, time, replay, tuning, suite, scaling, trend, platforms, fabric };

struct Figure {
  Figure(std::string its_kind, std::string its_title, std::string its_note,
         const std::vector<Series>& its_columns, Bounds its_bounds = {});

  /// facts, table, bars, rows, dots, boxes, curves, fabric, heat, timeline or lanes
  std::string kind;
  std::string title;
  std::string note;  ///< how to read it on the page
  std::vector<Series> columns;
  Bounds bounds;
  Section section = Section::summary;
  bool wide;
  bool opens = false;                 ///< it is its document's picture of the answer; otherwise the first is
  bool folded = false;                ///< a page shows it on request
  bool ordered = false;               ///< curves: their groups follow one another, and so do their colours
  double threshold = unknown;         ///< dots: half the width of the band around 1
  std::string omitted{};              ///< which rows it has, if not all. It goes with whatever is saved.
  std::string shares_axis{};          ///< figures with the same text here have one axis
  std::vector<double> reach{};        ///< the least and the most that its axis must show; see `page_of`
  std::vector<std::string> legend{};  ///< bars: the groups, in the order of their colours
  std::vector<Highlight> highlights{};
  std::vector<HeatMap> maps{};
  std::optional<TimedCalls> timeline{};

  /// One value per column, or per estimate.
  void add(const std::vector<Value>& row);
  /// Notes that only `shown` of `all` are there, if they are fewer: "The heaviest 12 of 23 cases."
  void keep(std::string_view which, std::size_t shown, std::size_t all, std::string_view noun);
  /// Notes that a bar stands for several ranks, if it does.
  void bin(std::size_t ranks);

  [[nodiscard]] bool is_drawn() const { return kind != "facts" && kind != "table"; }
  [[nodiscard]] std::size_t rows() const;
  /// The first column with that role, or null.
  [[nodiscard]] const Series* column(std::string_view role) const;
  /// One per row, which is unknown or empty if no column has the role.
  [[nodiscard]] std::vector<double> numbers(std::string_view role) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view role) const;
  /// Per row, its value or the top of its stack.
  [[nodiscard]] std::vector<double> lengths() const;
};

/// Labels, each with a few words. Those that have none are left out.
Figure facts_of(const std::vector<std::pair<std::string, std::string>>& facts);

}  // namespace a2av::report
