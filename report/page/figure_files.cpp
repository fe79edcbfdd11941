#include "report/page/figure_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "report/heat/heatmap.hpp"
#include "report/page/charts/charts.hpp"

namespace a2av {
namespace {

std::string chart_svg(const std::string& title, const report::Figure& figure) {
  figures::Sheet sheet(720);
  sheet.paragraph(title, 15);
  sheet.paragraph(figure.note + " " + figure.omitted);
  for (const report::Highlight& highlight : figure.highlights) sheet.paragraph(highlight.text);
  sheet.top += 8;
  figures::draw_chart(sheet, figure);
  return sheet.svg(title);
}

/// The ranks of one call of a timeline, which the page shows when that call is picked.
std::vector<report::Figure> call_figures(const TimedCalls& timeline, const TimedCall& call) {
  const CallRanks& ranks = timeline.ranks[call.ranks];
  report::Figure table("bars", "", "",
                       {{"rank", "id", "label"},
                        {"sent", "bytes"},
                        {"received", "bytes"},
                        {"arrival", "seconds"},
                        {"time", "seconds"},
                        {"bandwidth", "rate"}});
  if (ranks.per_bin > 1)
    table.omitted = fmt::format("Binned: a bar is the slowest of {} ranks.", ranks.per_bin);
  for (std::size_t i = 0; i < ranks.ranks.size(); ++i) {
    const auto seconds = [&](const auto& ns) {
      return ns.empty() ? unknown : static_cast<double>(ns[i]) / 1e9;
    };
    const double time = seconds(call.times_ns);
    table.add({ranks.ranks[i], ranks.sent[i], ranks.received[i], seconds(call.arrivals_ns), time,
               time == 0 ? 0 : static_cast<double>(ranks.sent[i] + ranks.received[i]) / time});
  }
  std::vector<report::Figure> all;
  for (const auto& [title, note, columns] : call_views()) {
    report::Figure& figure = all.emplace_back(table);
    figure.title = fmt::format("{} in call {}", title, call.call);
    figure.note = note;
    if (columns[0] == "arrival" && !call.last.empty()) figure.highlights = {{call.last}};
    for (const std::string& name : columns)
      std::ranges::find(figure.columns, name, &report::Series::name)->role = "stack";
    if (std::isnan(figure.numbers("stack")[0])) all.pop_back();
  }
  return all;
}

class Folder {
 public:
  std::vector<FigureFile> files;

  void add(const std::string& owner, const report::Figure& figure) {
    for (const report::HeatMap& map : figure.maps) {
      add_heat(owner, map.ranks, map.detail, false);
      if (map.nodes) add_heat(owner, *map.nodes, map.detail, true);
    }
    if (figure.kind == "facts" || figure.kind == "table" || figure.kind == "heat") return;
    add_chart(owner, figure);
    if (!figure.timeline) return;
    for (const report::Figure& each :
         call_figures(*figure.timeline, figure.timeline->calls[figure.highlights[0].row]))
      add_chart(owner, each);
  }

 private:
  void add_chart(const std::string& owner, const report::Figure& figure) {
    const std::string title = owner + ": " + figure.title;
    files.push_back({name_for(title), chart_svg(title, figure)});
  }

  void add_heat(const std::string& owner, const HeatCells& heat, const std::string& detail, bool by_node) {
    HeatGrid grid = heat_grid(heat, by_node, svg_bins);
    grid.title = fmt::format("{}: {}{}", owner, heat.title, by_node ? ", by node" : "");
    grid.subtitle = detail + (grid.per_bin > 1 ? ". Binned." : "");
    files.push_back({name_for(grid.title), svg_heatmap(grid, heat_classes(grid, Scale::log))});
  }

  /// The title's ASCII letters and digits, and a number if that is taken. As `download` in the page's
  /// save.js.
  std::string name_for(const std::string& title) {
    std::string letters = lowercase(title);
    std::ranges::replace_if(
        letters, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
    std::string name;
    for (const std::string_view word : words(letters)) name.append(name.empty() ? "" : "-").append(word);
    // Its end says what it shows.
    if (name.size() > 160) name = name.substr(0, 60) + name.substr(name.size() - 100);
    const int count = ++counts_[name];
    return count == 1 ? name + ".svg" : fmt::format("{}_{}.svg", name, count);
  }

  std::map<std::string, int> counts_;
};

}  // namespace

std::vector<FigureFile> figure_files(const report::Page& page) {
  Folder folder;
  for (const report::Document& document : page.documents) {
    for (const report::Figure* figure : document.figures()) folder.add(document.title, *figure);
  }
  return std::move(folder.files);
}

}  // namespace a2av
