#include "report/heat/heatmap.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "tools/cli/commands.hpp"

namespace a2av::cli {
namespace {

constexpr auto by_names = std::to_array<Named<bool>>({{"rank", false}, {"node", true}});

Usage heatmap_usage() {
  return {"a2av heatmap TRACE [options]",
          "Draws a pattern or the weighted sum, in the terminal or as SVG. Rows are senders.\n"
          "There is no colour in a pipe, or if NO_COLOR is set.",
          "a2av heatmap wrf.a2av --pattern 0 --scale decades -o map.svg",
          {{"pattern", "N", "draw this pattern"},
           {"sum", "", "draw the weighted sum (the default)"},
           {"by", "WHAT", "rank (default) or node"},
           traffic_flag(),
           ranks_per_node_flag(),
           {"scale", "NAME", "log (default), decades or linear"},
           {"bins", "LIST", "your own upper edges instead, such as 4k,64k,1M"},
           {"title", "TEXT", "the title (default: the file's name and what is drawn)"},
           {"output,o", "FILE", "write SVG there"},
           force_flag()}};
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Colours terminal_colours() {
  if (isatty(STDOUT_FILENO) == 0 || !variable("NO_COLOR").empty() || variable("TERM") == "dumb")
    return Colours::none;
  return variable("COLORTERM") == "truecolor" || variable("COLORTERM") == "24bit" ? Colours::true_colour
                                                                                  : Colours::palette;
}

std::size_t bins_on_screen(Colours colours) {
  winsize size{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return terminal_bins(known ? size.ws_col : 124, known ? size.ws_row : 47, colours);
}

int run_heatmap(const Arguments& arguments) {
  if (arguments.has("pattern") && arguments.has("sum")) fail_usage("give --pattern or --sum, not both");
  if (arguments.has("scale") && arguments.has("bins")) fail_usage("give --scale or --bins, not both");
  const Scale scale = arguments.get("scale", one_of(scale_names)).value_or(Scale::log);
  const auto own_classes =
      arguments.get("bins", [](std::string_view text) { return heat_classes(parse_sizes(text)); });
  const bool by_node = arguments.get("by", one_of(by_names)).value_or(false);
  const bool svg = arguments.has("output");
  const std::string output = checked_output(arguments, "-");
  for (const char* ending : {".png", ".pdf", ".jpg"}) {
    if (lowercase(output).ends_with(ending))
      fail_usage("the picture is SVG; name it .svg, and convert it with rsvg-convert or Inkscape");
  }

  const Trace trace = load_trace(arguments);
  const Colours colours = terminal_colours();
  HeatGrid grid =
      heat_grid(trace, chosen_pattern(arguments, trace), by_node, svg ? svg_bins : bins_on_screen(colours));
  grid.title = arguments.text("title").value_or(file_name(arguments.operands()[0]) + ": " + grid.title);
  const HeatClasses classes = own_classes ? *own_classes : heat_classes(grid, scale);
  write_file(output, svg ? svg_heatmap(grid, classes) : terminal_heatmap(grid, classes, colours));
  return 0;
}

}  // namespace

const Command heatmap_command{"heatmap", "draw a pattern or the weighted sum", heatmap_usage, run_heatmap};

}  // namespace a2av::cli
