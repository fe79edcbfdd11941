#include <algorithm>

#include "core/base/text.hpp"
#include "report/heat/heatmap.hpp"
#include "report/heat/palette.hpp"

namespace a2av {
namespace {

constexpr std::string_view reset = "\x1b[0m";
constexpr std::size_t max_label = 16;
/// The lines above and below the map.
constexpr std::size_t frame_rows = 7;
constexpr std::size_t legend_columns = 26;

std::string escape(const Colour& colour, Colours colours, int layer) {
  if (colours == Colours::palette) return fmt::format("\x1b[{};5;{}m", layer, colour.terminal);
  return fmt::format("\x1b[{};2;{};{};{}m", layer, colour.red, colour.green, colour.blue);
}

/// A character is about twice as high as wide. With colour a large map has two bins to a character, one above
/// the other. Otherwise a bin is one line high and two characters wide.
class Canvas {
 public:
  Canvas(const HeatGrid& grid, const HeatClasses& classes, Colours colours)
      : grid_(grid),
        classes_(classes),
        colours_(colours),
        halves_(colours != Colours::none && grid.size() > 16) {}

  [[nodiscard]] std::size_t bins_per_line() const { return halves_ ? 2 : 1; }
  [[nodiscard]] std::size_t bin_width() const { return halves_ ? 1 : 2; }

  [[nodiscard]] std::string swatch(std::size_t heat_class) const {
    const Colour colour = colour_of(heat_class, classes_.labels.size());
    if (colours_ == Colours::none) return {colour.glyph, heat_class == 0 ? ' ' : colour.glyph};
    return fmt::format("{}  {}", escape(colour, colours_, 48), reset);
  }

  [[nodiscard]] std::string line(std::size_t row) const {
    const auto class_at = [&](std::size_t y, std::size_t x) {
      return classes_.class_of(grid_.cells[y * grid_.size() + x]);
    };
    std::string text;
    std::string last;
    for (std::size_t column = 0; column < grid_.size(); ++column) {
      if (!halves_) {
        text += swatch(class_at(row, column));
        continue;
      }
      std::string style = escape(colour_of(class_at(row, column), classes_.labels.size()), colours_, 38);
      if (row + 1 < grid_.size())
        style += escape(colour_of(class_at(row + 1, column), classes_.labels.size()), colours_, 48);
      text += (style == last ? "" : style) + "▀";
      last = std::move(style);
    }
    return halves_ ? text + std::string(reset) : text;
  }

 private:
  const HeatGrid& grid_;
  const HeatClasses& classes_;
  Colours colours_;
  bool halves_;
};

}  // namespace

std::size_t terminal_bins(std::size_t columns, std::size_t rows, Colours colours) {
  const std::size_t width = std::max(columns, legend_columns + 40) - legend_columns - 8;
  const std::size_t height = std::max(rows, frame_rows + 16) - frame_rows;
  return colours == Colours::none ? std::min(width / 2, height) : std::min(width, 2 * height);
}

std::string terminal_heatmap(const HeatGrid& grid, const HeatClasses& classes, Colours colours) {
  const Canvas canvas(grid, classes, colours);
  const auto label = [&](std::size_t bin) { return printable(grid.labels[bin].substr(0, max_label)); };
  std::size_t margin = 0;
  for (std::size_t bin = 0; bin < grid.size(); ++bin) margin = std::max(margin, label(bin).size());

  std::string text = fmt::format("{}\n{}\n\n{:{}}  receiver {}\n", printable(grid.title), grid.subtitle, "",
                                 margin, grid.unit);
  std::string ticks;
  const std::size_t step = tick_step(grid, grid.size() * canvas.bin_width() / (margin + 2));
  for (std::size_t bin = 0; bin < grid.size(); bin += step) {
    ticks.resize(bin * canvas.bin_width(), ' ');
    ticks += label(bin);
  }
  text += fmt::format("{:{}}  {}\n", "", margin, ticks);

  const std::size_t lines = (grid.size() + canvas.bins_per_line() - 1) / canvas.bins_per_line();
  const std::size_t row_step = grid.size() <= 16 ? 1 : tick_step(grid, lines / 2);
  for (std::size_t line = 0; line < std::max(lines, classes.labels.size() + 1); ++line) {
    const std::size_t row = line * canvas.bins_per_line();
    const bool ticked = line < lines && row % row_step == 0;
    text += fmt::format("{:>{}}  {}", ticked ? label(row) : "", margin,
                        line < lines ? canvas.line(row) : std::string(grid.size() * canvas.bin_width(), ' '));
    if (line == 0) text += "   bytes";
    if (line > 0 && line <= classes.labels.size())
      text += fmt::format("   {} {}", canvas.swatch(line - 1), classes.labels[line - 1]);
    text += '\n';
  }
  return text + std::string(trim(fmt::format("Rows are sender {}s. {}", grid.unit, binning_text(grid)))) +
         '\n';
}

}  // namespace a2av
