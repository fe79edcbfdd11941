#include "report/page/charts/charts.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "report/page/charts/axis.hpp"

namespace a2av::figures {
namespace {

using report::Figure;
using report::Series;

Colour verdict_colour(const std::string& verdict) {
  if (verdict == "faster" || verdict == "saves") return good;
  if (verdict == "slower" || verdict == "costs") return bad;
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
struct Frame : Box {
  [[nodiscard]] double x(double part) const {
    return std::lerp(from.x, to.x, std::fmin(std::fmax(part, 0), 1));
  }
  [[nodiscard]] double y(double part) const {
    return std::lerp(to.y, from.y, std::fmin(std::fmax(part, 0), 1));
  }
};

Frame upright_frame(Sheet& sheet, const Axis& axis, double height) {
  const Frame frame{
      {{widest_text(axis.labels) + 8, sheet.top + 8}, {sheet.width - 6, sheet.top + 8 + height}}};
  for (std::size_t i = 0; i < axis.ticks.size(); ++i) {
    const double y = frame.y(axis.at(axis.ticks[i]));
    sheet.line(std::array{Point{frame.from.x, y}, Point{frame.to.x, y}}, rule_ink);
    sheet.text({frame.from.x - 6, y}, axis.labels[i], soft_ink, "end");
  }
  return frame;
}

/// Labels below a frame, from left to right. They are kept on the sheet, and left out where they would touch.
struct LabelsBelow {
  Sheet& sheet;
  double y = 0;
  double free = 0;

  void add(double x, const std::string& text) {
    const double half = text_width(text) / 2;
    x = std::max(half, std::min(x, sheet.width - half));
    if (x - half < free) return;
    sheet.text({x, y + 16}, text, soft_ink, "middle");
    free = x + half + 6;
  }
};

void draw_level_axis(Sheet& sheet, const Axis& axis, const Frame& frame, bool ruled) {
  LabelsBelow labels{sheet, frame.to.y};
  for (std::size_t i = 0; i < axis.ticks.size(); ++i) {
    const double x = frame.x(axis.at(axis.ticks[i]));
    sheet.line(std::array{Point{x, ruled ? frame.from.y : frame.to.y - 4}, Point{x, frame.to.y}}, rule_ink);
    labels.add(x, axis.labels[i]);
  }
}

void end_with_caption(Sheet& sheet, const Frame& frame, const std::string& caption) {
  if (!caption.empty())
    LabelsBelow{sheet, frame.to.y + 17}.add(frame.x(0.5), shortened(caption, sheet.width));
  sheet.top = frame.to.y + (caption.empty() ? 26 : 43);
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

/// Bars, dots or boxes, in a named row each.
void draw_rows(Sheet& sheet, const Figure& figure) {
  const Stack stack(figure);
  const std::vector<std::string> labels = figure.texts("label");
  const std::vector<std::string> verdicts = figure.texts("verdict");
  const std::vector<double> values = figure.lengths();
  const bool boxes = figure.kind == "boxes";
  const std::vector<double> lows = figure.numbers(boxes ? "least" : "low");
  const std::vector<double> highs = figure.numbers(boxes ? "most" : "high");
  std::vector<std::string> notes;
  for (std::size_t row = 0; row < values.size(); ++row)
    notes.push_back(value_text(values[row], stack.unit) +
                    (verdicts[row].empty()     ? ""
                     : std::isnan(values[row]) ? " "
                                               : ", ") +
                    verdicts[row]);
  std::vector<double> reach = figure.reach;
  if (figure.kind == "rows") reach.push_back(0);
  const Axis axis = axis_over(reach, stack.unit, boxes ? 12 : 8);

  sheet.legend(stack.swatches);
  // On a phone, a row's name and value go above it.
  const bool narrow = sheet.width < 440;
  const double step = narrow ? 40 : labels.size() < 7 ? 36 : 26;
  const Frame frame{{{narrow ? 6 : std::min(sheet.width * 0.38, widest_text(labels) + 14), sheet.top},
                     {sheet.width - (narrow ? 6 : widest_text(notes) + 16),
                      sheet.top + step * static_cast<double>(labels.size())}}};
  const auto x = [&](double value) { return frame.x(axis.at(value)); };
  draw_level_axis(sheet, axis, frame, !narrow);
  if (!std::isnan(figure.threshold)) {
    sheet.box({{x(1 - figure.threshold), frame.from.y}, {x(1 + figure.threshold), frame.to.y}}, plain,
              "opacity='.18'");
    sheet.line(std::array{Point{x(1), frame.from.y}, Point{x(1), frame.to.y}}, plain);
  }

  bool open = false;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const double top = frame.from.y + step * static_cast<double>(row);
    const double y = top + step * (narrow ? 0.72 : 0.5);
    const auto bar = [&](double from, double to, Colour fill) {
      sheet.box({{from, y - 7}, {to, y + 7}}, fill);
    };
    const Colour fill = verdict_colour(verdicts[row]);
    const double room = narrow ? sheet.width - text_width(notes[row]) : frame.from.x;
    sheet.text({0, narrow ? y - 17 : y}, shortened(labels[row], room - 13), ink);
    sheet.text({sheet.width, narrow ? y - 17 : y}, notes[row], ink, "end");
    sheet.marks.push_back({{frame.from.x, top + 1}, {frame.to.x, top + step - 1}});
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
  std::vector<std::string> names = figure.legend;
  names.insert(names.end(), groups.begin(), groups.end());
  const std::vector<Swatch> swatches = grouped ? swatches_of(names) : stack.swatches;
  std::vector<double> reach = figure.reach.empty() ? figure.lengths() : figure.reach;
  reach.push_back(0);
  const Axis axis = axis_over(reach, stack.unit);

  sheet.legend(swatches);
  const Frame frame = upright_frame(sheet, axis, 160);
  const double step = (frame.to.x - frame.from.x) / static_cast<double>(figure.rows());
  const double half = std::min(step > 4 ? step * 0.8 : step, 72.0) / 2;
  const auto every = static_cast<std::size_t>(std::max(1.0, round_step(64 / step)));
  // Thin bars of several colours would run into one another.
  const bool dotted = grouped && step < 3;
  std::vector<std::vector<Box>> bars(swatches.size());
  LabelsBelow labels{sheet, frame.to.y};
  for (std::size_t row = 0; row < figure.rows(); ++row) {
    const double x = frame.from.x + step * (static_cast<double>(row) + 0.5);
    const auto bar = [&](std::size_t first, std::size_t end) {
      const double bottom = frame.y(axis.at(stack.start(row, first)));
      const double top = frame.y(axis.at(stack.start(row, end)));
      return dotted ? Box{{x - 1.5, top - 1.5}, {x + 1.5, top + 1.5}}
                    : Box{{x - half, top < bottom ? std::min(top, bottom - 0.7) : top}, {x + half, bottom}};
    };
    const std::size_t group = std::ranges::find(swatches, groups[row], &Swatch::label) - swatches.begin();
    for (std::size_t part = 0; part < stack.parts.size(); ++part)
      bars[grouped ? group : part].push_back(bar(part, part + 1));
    sheet.marks.push_back(bar(0, stack.parts.size()));
    if (row % every == 0) labels.add(x, value_text(label.numbers[row], label.unit));
  }
  for (std::size_t i = bars.size(); i-- > 0;) sheet.boxes(bars[i], swatches[i].colour);
  end_with_caption(sheet, frame, label.name);
  const auto cut =
      std::ranges::count_if(figure.lengths(), [&](double each) { return axis.at(each) > 1 + 1e-6; });
  if (cut > 0)
    sheet.paragraph(fmt::format("At the top edge, {} past the axis.",
                                cut == 1 ? "one goes on" : fmt::format("{} go on", cut)));
}

/// Rank against time. A row is a period of one rank, and a rank's first row lies below its others.
void draw_lanes(Sheet& sheet, const Figure& figure) {
  const std::vector<double>& ranks = figure.columns[0].numbers;
  const std::vector<std::string> groups = figure.texts("group");
  const std::vector<double> from = figure.numbers("low");
  const std::vector<double> to = figure.numbers("value");
  const std::vector<Swatch> swatches = swatches_of(figure.legend);
  std::vector<double> reach = figure.reach;
  reach.push_back(0);
  const Axis axis = axis_over(reach, "seconds");
  const auto lanes = static_cast<double>(std::ranges::count(groups, groups[0]));
  const double step = std::min(lanes < 5 ? 40.0 : 24.0, 320 / lanes);
  const auto every = static_cast<std::size_t>(std::max(1.0, round_step(24 / step)));

  sheet.legend(swatches);
  const double left = text_width("rank " + value_text(std::ranges::max(ranks), "id")) + 8;
  const Frame frame{{{left, sheet.top + 8}, {sheet.width - 6, sheet.top + 8 + step * lanes}}};
  draw_level_axis(sheet, axis, frame, true);
  std::vector<std::vector<Box>> boxes(swatches.size());
  for (std::size_t row = 0; row < ranks.size(); ++row) {
    const bool opens = groups[row] == groups[0];
    const std::size_t lane = boxes[0].size() - (opens ? 0 : 1);
    const double top = frame.from.y + step * static_cast<double>(lane);
    const double x = frame.x(axis.at(from[row]));
    const Box box{{x, top},
                  {std::max(frame.x(axis.at(to[row])), x + 0.7), top + (step > 6 ? step - 2 : step)}};
    sheet.marks.push_back(
        boxes[std::ranges::find(figure.legend, groups[row]) - figure.legend.begin()].emplace_back(box));
    if (opens && lane % every == 0)
      sheet.text({left - 6, top + step / 2}, "rank " + value_text(ranks[row], "id"), soft_ink, "end");
  }
  for (std::size_t i = 0; i < boxes.size(); ++i) sheet.boxes(boxes[i], swatches[i].colour);
  end_with_caption(sheet, frame, figure.column("low")->name);
}

std::vector<Swatch> curve_swatches(const Figure& figure) {
  std::vector<Swatch> swatches = swatches_of(figure.texts("group"));
  const std::size_t curves = swatches.size() - (swatches.back().label == report::bound_curve ? 1 : 0);
  for (std::size_t i = 0; figure.ordered && i < curves && curves > 2; ++i)
    swatches[i].colour = ordered_colours[i * (ordered_colours.size() - 1) / (curves - 1)];
  return swatches;
}

void draw_curves(Sheet& sheet, const Figure& figure) {
  const Series& label = figure.columns[0];
  const std::vector<std::string> groups = figure.texts("group");
  const std::vector<Swatch> swatches = curve_swatches(figure);
  const std::vector<double> values = figure.numbers("value");
  const std::vector<double> lows = figure.numbers("low");
  const std::vector<double> highs = figure.numbers("high");
  std::vector<double> reach = values;
  for (const auto* ends : {&lows, &highs}) reach.insert(reach.end(), ends->begin(), ends->end());
  const std::string& unit = figure.column("value")->unit;
  // A slowdown is read against the straight line of its bound.
  const bool linear = unit == "ratio";
  if (linear) reach = figure.reach;
  const Axis upright = axis_over(reach, unit, linear ? 0 : 12);
  const Axis level = axis_through(label.numbers, label.unit, linear ? 0 : 3.9);

  if (!groups[0].empty()) sheet.legend(swatches);
  const Frame frame = upright_frame(sheet, upright, 240);
  draw_level_axis(sheet, level, frame, true);
  const auto at = [&](std::size_t row, double value) {
    return Point{frame.x(level.at(label.numbers[row])), frame.y(upright.at(value))};
  };
  for (std::size_t row = 0; row < values.size(); ++row)
    sheet.marks.push_back({at(row, values[row]), at(row, values[row])});
  for (const auto& [name, colour] : swatches) {
    std::vector<Point> line;
    std::vector<Point> band;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (groups[row] != name || std::isnan(values[row])) continue;
      line.push_back(at(row, values[row]));
      if (name != report::bound_curve) sheet.dot(line.back(), 3, colour);
      band.insert(band.begin(), at(row, std::fmin(lows[row], values[row])));
      band.push_back(at(row, std::fmax(highs[row], values[row])));
    }
    sheet.area(band, colour, swatches.size() > 6 ? 0.08 : 0.18);
    sheet.line(line, colour, name == report::bound_curve ? 1 : 2);
  }
  const std::string logs = std::string(level.log ? "across" : "") +
                           (level.log && upright.log ? " and " : "") + (upright.log ? "upwards" : "");
  end_with_caption(sheet, frame, label.name + (logs.empty() ? "" : " (logarithmic " + logs + ")"));
}

}  // namespace

std::vector<Swatch> swatches_of(const std::vector<std::string>& names) {
  static const std::map<std::string_view, Colour> fixed{
      {"wait", series_colours[1]}, {"arrival", series_colours[1]}, {"received", series_colours[2]},
      {"others", plain},           {"computing", load_colours[0]}, {"in the call", load_colours[0]},
      {"the delay", bad},          {report::bound_curve, ink}};
  std::vector<Swatch> swatches;
  for (std::size_t next = 0; const std::string& name : names) {
    if (std::ranges::count(swatches, name, &Swatch::label) > 0) continue;
    swatches.push_back(
        {name, fixed.contains(name) ? fixed.at(name) : series_colours[next++ % series_colours.size()]});
  }
  return swatches;
}

void draw_chart(Sheet& sheet, const Figure& figure) {
  if (figure.kind == "bars" || figure.kind == "timeline") return draw_bars(sheet, figure);
  if (figure.kind == "lanes") return draw_lanes(sheet, figure);
  if (figure.kind == "curves") return draw_curves(sheet, figure);
  (figure.kind == "fabric" ? draw_fabric : draw_rows)(sheet, figure);
}

}  // namespace a2av::figures
