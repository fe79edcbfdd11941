#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/quantile.hpp"
#include "report/heat/heat.hpp"
#include "report/page/timeline.hpp"

// The content of a report. Every figure is a table, whose columns' roles say how the page draws it; so each
// can be hovered and saved in the same way. browser/types.js describes the same shapes.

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

struct Figure {
  /// table, bars, rows, dots, boxes, curves, fabric, heat or timeline
  std::string kind;
  std::string title;
  std::string note;
  std::vector<Series> columns{};
  bool wide = false;
  double threshold = unknown;  ///< dots: half the width of the band around 1
  double most = unknown;       ///< fabric: the top of the colour scale
  std::vector<HeatMap> maps{};
  std::optional<Timeline> timeline{};

  /// One value per column.
  void add(const std::vector<Value>& row);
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

struct Page {
  std::string title;
  std::string origin;
  std::vector<Block> summary{};
  std::vector<Block> patterns{};
  std::vector<Block> time{};
  std::vector<Block> replay{};
  std::vector<Block> suite{};
  std::vector<Block> scaling{};
  std::vector<Block> platforms{};
  std::vector<Block> fabric{};
};

/// The page with its style, its script and its data, as one file.
std::string page_html(const Page& page);

}  // namespace a2av::page
