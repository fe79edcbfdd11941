#include "report/figures/charts.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "report/figures/axis.hpp"

namespace a2av::figures {
namespace {

using page::Figure;
using page::Series;

constexpr std::string_view plain = "#8b929c";
constexpr std::array<std::string_view, 8> series_colours{"#2f6fb7", "#e08a2b", "#2a9d8f", "#9a5fb5",
                                                         "#c9485b", "#7f8a36", "#4fb0d9", "#8a6a4f"};

std::vector<Swatch> swatches_of(const std::vector<std::string>& names) {
  std::vector<Swatch> swatches;
  for (const std::string& name : names) {
    if (std::ranges::count(swatches, name, &Swatch::label) > 0) continue;
    const std::size_t index = name == "wait" || name == "arrival" ? 1
                              : name == "received"                ? 2
                                                                  : swatches.size();
    swatches.push_back({name, name == "others" ? plain : series_colours[index % series_colours.size()]});
  }
  return swatches;
}

std::string_view verdict_colour(const std::string& verdict) {
  if (verdict == "faster" || verdict == "saves") return "#18794e";
  if (verdict == "slower" || verdict == "costs") return "#bb3a26";
  return verdict.empty() || verdict == "same" ? series_colours[0] : plain;
}

/// The columns that are piled up.
struct Stack {
  std::vector<const Series*> parts;
  std::vector<Swatch> swatches;
  std::string unit = "number";

  explicit Stack(const Figure& figure) {
    std::vector<std::string> names;
    for (const Series& column : figure.columns) {
      if (column.role == "stack" || column.role == "value") unit = column.unit;
      if (column.role != "stack") continue;
      parts.push_back(&column);
      names.push_back(column.name);
    }
    swatches = swatches_of(names);
  }

  /// Where a row's part begins; or the row's end, for the number of parts.
  [[nodiscard]] double start(std::size_t row, std::size_t part) const {
    double sum = 0;
    for (const Series* below : std::span(parts).first(part)) sum += std::fmax(below->numbers[row], 0);
    return sum;
  }
};

/// The rectangle that the values are drawn in.
struct Frame {
  Point from;
  Point to;

  [[nodiscard]] double x(double part) const { return from.x + (to.x - from.x) * std::clamp(part, 0.0, 1.0); }
  [[nodiscard]] double y(double part) const { return to.y - (to.y - from.y) * std::clamp(part, 0.0, 1.0); }
};

Frame upright_frame(Sheet& sheet, const Axis& axis, double height) {
  const Frame frame{{widest_text(axis.labels) + 8, sheet.top + 8},
                    {sheet_width - 16, sheet.top + 8 + height}};
  for (std::size_t i = 0; i < axis.ticks.size(); ++i) {
    const double y = frame.y(axis.at(axis.ticks[i]));
    sheet.line(std::array{Point{frame.from.x, y}, Point{frame.to.x, y}}, rule_ink);
    sheet.text({frame.from.x - 6, y}, axis.labels[i], "end");
  }
  return frame;
}

void draw_level_axis(Sheet& sheet, const Axis& axis, const Frame& frame) {
  double free = -sheet_width;
  for (std::size_t i = 0; i < axis.ticks.size(); ++i) {
    const double x = frame.x(axis.at(axis.ticks[i]));
    sheet.line(std::array{Point{x, frame.from.y}, Point{x, frame.to.y}}, rule_ink);
    if (x - text_width(axis.labels[i]) / 2 < free) continue;
    sheet.text({x, frame.to.y + 13}, axis.labels[i], "middle");
    free = x + text_width(axis.labels[i]) / 2 + 4;
  }
}

void end_with_caption(Sheet& sheet, const Frame& frame, const std::string& caption) {
  if (!caption.empty()) sheet.text({frame.x(0.5), frame.to.y + 30}, caption, "middle");
  sheet.top = frame.to.y + (caption.empty() ? 20 : 38);
}

/// An end that lies past the axis, or is unknown, is an arrow. Returns whether one is.
bool draw_whisker(Sheet& sheet, const Frame& frame, double low, double high, double y) {
  if ((std::isnan(low) && std::isnan(high)) || low >= high) return false;
  const std::array ends{std::isnan(low) ? -1 : low, std::isnan(high) ? 2 : high};
  sheet.line(std::array{Point{frame.x(ends[0]), y}, Point{frame.x(ends[1]), y}}, ink);
  bool open = false;
  for (const double end : ends) {
    const double back = end < -1e-6 ? 6 : end > 1 + 1e-6 ? -6 : 0;
    const double x = frame.x(end);
    sheet.line(std::array{Point{x + back, y - 4}, Point{x, y}, Point{x + back, y + 4}}, ink);
    open |= back != 0;
  }
  return open;
}

}  // namespace

void draw_rows(Sheet& sheet, const Figure& figure) {
  constexpr double step = 24;
  const Stack stack(figure);
  const std::vector<std::string> labels = figure.texts("label");
  const std::vector<std::string> verdicts = figure.texts("verdict");
  const std::vector<double> values = figure.lengths();
  const bool boxes = figure.kind == "boxes";
  const std::vector<double> lows = figure.numbers(boxes ? "least" : "low");
  const std::vector<double> highs = figure.numbers(boxes ? "most" : "high");
  std::vector<std::string> notes;
  for (std::size_t row = 0; row < values.size(); ++row)
    notes.emplace_back(trim(value_text(values[row], stack.unit) + " " + verdicts[row]));
  std::vector<double> reach = figure.reach;
  if (figure.kind == "rows") reach.push_back(0);
  const Axis axis = axis_over(reach, stack.unit, boxes ? 12 : 8);

  sheet.legend(stack.swatches);
  const Frame frame{
      {std::min(sheet_width * 0.42, widest_text(labels) + 14), sheet.top},
      {sheet_width - widest_text(notes) - 16, sheet.top + step * static_cast<double>(labels.size())}};
  const auto x = [&](double value) { return frame.x(axis.at(value)); };
  draw_level_axis(sheet, axis, frame);
  if (!std::isnan(figure.threshold))
    sheet.box({x(1 - figure.threshold), frame.from.y}, {x(1 + figure.threshold), frame.to.y}, plain,
              R"(opacity=".18")");
  bool open = false;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const double y = frame.from.y + step * (static_cast<double>(row) + 0.5);
    const auto bar = [&](double from, double to, std::string_view fill) {
      sheet.box({from, y - 7}, {to, y + 7}, fill);
    };
    const std::string_view fill = verdict_colour(verdicts[row]);
    sheet.text({0, y}, shortened(labels[row], frame.from.x - 13));
    sheet.text({sheet_width, y}, notes[row], "end");
    for (std::size_t part = 0; part < stack.parts.size(); ++part)
      bar(x(stack.start(row, part)), x(stack.start(row, part + 1)), stack.swatches[part].colour);
    if (std::isnan(values[row]) || !stack.parts.empty()) continue;
    if (figure.kind == "rows") bar(x(0), x(values[row]), fill);
    open |= draw_whisker(sheet, frame, axis.at(lows[row]), axis.at(highs[row]), y);
    if (figure.kind == "dots") sheet.dot({x(values[row]), y}, 5, fill);
    if (!boxes) continue;
    bar(x(figure.column("q1")->numbers[row]), x(figure.column("q3")->numbers[row]), fill);
    bar(x(values[row]) - 1, x(values[row]) + 1, ink);
  }
  end_with_caption(sheet, frame, axis.log ? "logarithmic scale" : "");
  if (open) sheet.paragraph("An arrow: it goes on past the axis.");
}

void draw_bars(Sheet& sheet, const Figure& figure) {
  const Stack stack(figure);
  const Series& label = figure.columns[0];
  const std::vector<std::string> groups = figure.texts("group");
  const bool grouped = !groups[0].empty();
  std::vector<std::string> names = groups;
  std::ranges::sort(names, {}, [](const std::string& name) { return std::pair(name.size(), name); });
  const std::vector<Swatch> swatches = grouped ? swatches_of(names) : stack.swatches;
  std::vector<double> reach = figure.reach.empty() ? figure.lengths() : figure.reach;
  reach.push_back(0);
  const Axis axis = axis_over(reach, stack.unit);

  sheet.legend(swatches);
  const Frame frame = upright_frame(sheet, axis, 180);
  const double step = (frame.to.x - frame.from.x) / static_cast<double>(figure.rows());
  const double half = std::min(step > 4 ? step * 0.8 : step, 72.0) / 2;
  const auto every = static_cast<std::size_t>(std::max(1.0, round_step(64 / step)));
  for (std::size_t row = 0; row < figure.rows(); ++row) {
    const double x = frame.from.x + step * (static_cast<double>(row) + 0.5);
    for (std::size_t part = 0; part < stack.parts.size(); ++part) {
      const std::string_view fill =
          grouped ? std::ranges::find(swatches, groups[row], &Swatch::label)->colour : swatches[part].colour;
      const double top = frame.y(axis.at(stack.start(row, part + 1)));
      // Thin bars of several colours would run into one another.
      if (grouped && step < 3) {
        sheet.dot({x, top}, 1.6, fill);
      } else {
        sheet.box({x - half, frame.y(axis.at(stack.start(row, part)))}, {x + half, top}, fill);
      }
    }
    if (row % every == 0)
      sheet.text({x, frame.to.y + 13}, value_text(label.numbers[row], label.unit), "middle");
  }
  end_with_caption(sheet, frame, label.name);
}

void draw_curves(Sheet& sheet, const Figure& figure) {
  const Series& label = figure.columns[0];
  const std::vector<std::string> groups = figure.texts("group");
  const std::vector<Swatch> swatches = swatches_of(groups);
  const std::vector<double> values = figure.numbers("value");
  const std::vector<double> lows = figure.numbers("low");
  const std::vector<double> highs = figure.numbers("high");
  std::vector<double> reach = values;
  for (const auto* ends : {&lows, &highs}) reach.insert(reach.end(), ends->begin(), ends->end());
  const Axis upright = axis_over(reach, "seconds", 12);
  const Axis level = axis_over(label.numbers, label.unit, 3.9);

  if (!groups[0].empty()) sheet.legend(swatches);
  const Frame frame = upright_frame(sheet, upright, 280);
  draw_level_axis(sheet, level, frame);
  for (const auto& [name, colour] : swatches) {
    std::vector<Point> line;
    std::vector<Point> band;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (groups[row] != name || std::isnan(values[row])) continue;
      const auto at = [&](double value) {
        return Point{frame.x(level.at(label.numbers[row])), frame.y(upright.at(value))};
      };
      sheet.dot(line.emplace_back(at(values[row])), 3, colour);
      band.insert(band.begin(), at(std::fmin(lows[row], values[row])));
      band.push_back(at(std::fmax(highs[row], values[row])));
    }
    sheet.area(band, colour, 0.18);
    sheet.line(line, colour, 2);
  }
  const std::string logs = std::string(level.log ? "across" : "") +
                           (level.log && upright.log ? " and " : "") + (upright.log ? "upwards" : "");
  end_with_caption(sheet, frame, label.name + (logs.empty() ? "" : " (logarithmic " + logs + ")"));
}

}  // namespace a2av::figures
