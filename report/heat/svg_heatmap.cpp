#include <algorithm>

#include "core/base/text.hpp"
#include "report/heat/heatmap.hpp"
#include "report/heat/palette.hpp"
#include "report/svg/sheet.hpp"

namespace a2av {
namespace {

constexpr double side = 480;
constexpr double top_margin = 64;
/// Of a character at 12 px, a little more than most fonts need.
constexpr double character_width = 7.4;
constexpr std::size_t max_node_edges = 32;

std::string fill_of(std::size_t heat_class, const HeatClasses& classes) {
  return colour_text(heat_class, classes.labels.size());
}

std::string text_at(double x, double y, std::string_view attributes, std::string_view text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                     figures::xml_text(text));
}

double widest(const std::vector<std::string>& texts) {
  return character_width * static_cast<double>(std::ranges::max(texts, {}, &std::string::size).size());
}

/// In units of bins, with one path per class and one rectangle per run along a row.
std::string cells(const HeatGrid& grid, const HeatClasses& classes) {
  std::vector<std::string> paths(classes.labels.size());
  for (std::size_t row = 0; row < grid.size(); ++row) {
    const auto class_at = [&](std::size_t column) {
      return classes.class_of(grid.cells[row * grid.size() + column]);
    };
    for (std::size_t first = 0, end = 0; first < grid.size(); first = end) {
      while (end < grid.size() && class_at(end) == class_at(first)) ++end;
      paths[class_at(first)] += fmt::format("M{0} {1}h{2}v1h-{2}z", first, row, end - first);
    }
  }
  std::string svg =
      fmt::format("<rect width=\"{0}\" height=\"{0}\" fill=\"{1}\"/>\n", grid.size(), fill_of(0, classes));
  for (std::size_t heat_class = 1; heat_class < paths.size(); ++heat_class) {
    if (!paths[heat_class].empty())
      svg += fmt::format("<path fill=\"{}\" d=\"{}\"/>\n", fill_of(heat_class, classes), paths[heat_class]);
  }
  return svg;
}

/// Drawn from the map's top left corner.
std::string axes(const HeatGrid& grid, bool upright, double left, double below) {
  const double bin = side / static_cast<double>(grid.size());
  const std::size_t step = tick_step(
      grid,
      upright ? 24 : std::min<std::size_t>(16, static_cast<std::size_t>(side / (widest(grid.labels) + 14))));
  std::string svg;
  std::string ticks;
  for (std::size_t i = 0; i < grid.size(); i += step) {
    const double at = (static_cast<double>(i) + 0.5) * bin;
    ticks += fmt::format("M0 {0:.1f}h-4M{0:.1f} {1}v4", at, side);
    svg += text_at(-7, at + 4, R"(text-anchor="end")", grid.labels[i]);
    svg += upright ? text_at(-side - 8, at + 4, R"svg(text-anchor="end" transform="rotate(-90)")svg",
                             grid.labels[i])
                   : text_at(at, side + 18, R"(text-anchor="middle")", grid.labels[i]);
  }
  svg += fmt::format("<path d=\"{0}M0 0h{1}v{1}H0z\" fill=\"none\" stroke=\"#444\"/>\n", ticks, side);
  svg +=
      text_at(side / 2, side + below - 12, R"(text-anchor="middle" font-size="13")", "Receiver " + grid.unit);
  return svg + text_at(-side / 2, 22 - left,
                       R"svg(text-anchor="middle" font-size="13" transform="rotate(-90)")svg",
                       "Sender " + grid.unit);
}

std::string node_lines(const HeatGrid& grid) {
  std::string path;
  for (const double edge : grid.node_edges)
    path += fmt::format("M0 {0:.1f}h{1}M{0:.1f} 0v{1}", edge * side / static_cast<double>(grid.size()), side);
  return fmt::format("<path d=\"{}\" stroke=\"#999\" stroke-width=\"0.6\" stroke-dasharray=\"3 3\"/>\n",
                     path);
}

std::string legend(const HeatClasses& classes) {
  std::string svg = text_at(side + 20, 11, R"(font-size="13")", "Bytes");
  for (std::size_t place = 0; place < classes.labels.size(); ++place) {
    const std::size_t heat_class = classes.labels.size() - 1 - place;
    const double y = 22 + 22 * static_cast<double>(place);
    svg += fmt::format(
        "<rect x=\"{}\" y=\"{}\" width=\"16\" height=\"16\" fill=\"{}\" stroke=\"#888\" "
        "stroke-width=\"0.5\"/>\n",
        side + 20, y, fill_of(heat_class, classes));
    svg += text_at(side + 43, y + 12.5, "", classes.labels[heat_class]);
  }
  return svg;
}

}  // namespace

std::string svg_heatmap(const HeatGrid& grid, const HeatClasses& classes) {
  const bool upright = widest(grid.labels) + 8 > std::max(60.0, side / static_cast<double>(grid.size()));
  const bool show_nodes = !grid.node_edges.empty() && grid.node_edges.size() <= max_node_edges;
  const std::string caption(trim(binning_text(grid) + (show_nodes ? " Dashed lines divide the nodes." : "")));
  const double left = 40 + widest(grid.labels);
  const double below = upright ? left : 52;
  const double width = left + std::max(side + 55 + widest(classes.labels), 1.25 * widest({grid.title}));
  const double height = top_margin + side + below + (caption.empty() ? 0 : 18);

  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:.0f}\" height=\"{1:.0f}\" viewBox=\"0 0 {0:.0f} "
      "{1:.0f}\" "
      "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#222\">\n<title>{2}</title>\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n<g transform=\"translate({3:.0f} {4})\">\n",
      width, height, figures::xml_text(grid.title), left, top_margin);
  svg += text_at(0, -36, R"(font-size="15" font-weight="bold")", grid.title) +
         text_at(0, -16, R"(fill="#555")", grid.subtitle);
  svg += fmt::format("<g transform=\"scale({})\" shape-rendering=\"crispEdges\">\n{}</g>\n",
                     side / static_cast<double>(grid.size()), cells(grid, classes));
  if (show_nodes) svg += node_lines(grid);
  svg += axes(grid, upright, left, below) + legend(classes);
  if (!caption.empty()) svg += text_at(0, side + below + 8, R"(fill="#555" font-size="11")", caption);
  return svg + "</g>\n</svg>\n";
}

}  // namespace a2av
