#include "report/figures/figure_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/figures/charts.hpp"
#include "report/heat/heatmap.hpp"

namespace a2av {
namespace {

std::string chart_svg(const std::string& title, const page::Figure& figure) {
  figures::Sheet sheet;
  sheet.paragraph(title, 15);
  sheet.paragraph(figure.note + " " + figure.omitted);
  for (const page::Highlight& highlight : figure.highlights) sheet.paragraph(highlight.text);
  sheet.top += 8;
  (figure.kind == "bars" || figure.kind == "timeline" ? figures::draw_bars
   : figure.kind == "curves"                          ? figures::draw_curves
   : figure.kind == "fabric"                          ? figures::draw_fabric
                                                      : figures::draw_rows)(sheet, figure);
  return sheet.svg(title);
}

/// The ranks of one call of a timeline, which the page shows when that call is picked.
std::vector<page::Figure> call_figures(const Timeline& timeline, const TimelineCall& call) {
  const CallRanks& ranks = timeline.ranks[call.ranks];
  const auto bars = [&](const char* title, const char* note, std::vector<page::Series> stacked) {
    stacked.insert(stacked.begin(), {"rank", "id", "label"});
    return page::Figure{
        .kind = "bars",
        .title = fmt::format("{} in call {}", title, call.call),
        .note = note,
        .columns = stacked,
        .omitted =
            ranks.per_bin > 1 ? fmt::format("Binned: a bar is the slowest of {} ranks.", ranks.per_bin) : ""};
  };
  std::vector all{
      bars("Bytes", "Each rank’s own, those to itself included.",
           {{"sent", "bytes", "stack"}, {"received", "bytes", "stack"}}),
      bars("Arrival", "How long after the first rank each came.", {{"arrival", "seconds", "stack"}}),
      bars("Time", "From entry to exit.", {{"time", "seconds", "stack"}}),
      bars("Bandwidth", "Bytes sent and received, over the time.", {{"bandwidth", "rate", "stack"}})};
  for (std::size_t i = 0; i < ranks.ranks.size(); ++i) {
    const Rank rank = ranks.ranks[i];
    all[0].add({rank, ranks.sent[i], ranks.received[i]});
    if (!call.arrivals_ns.empty()) all[1].add({rank, static_cast<double>(call.arrivals_ns[i]) / 1e9});
    if (call.times_ns.empty()) continue;
    const double time = static_cast<double>(call.times_ns[i]) / 1e9;
    all[2].add({rank, time});
    all[3].add({rank, time > 0 ? static_cast<double>(ranks.sent[i] + ranks.received[i]) / time : unknown});
  }
  std::erase_if(all, [](const page::Figure& figure) { return figure.rows() == 0; });
  return all;
}

class Folder {
 public:
  std::vector<FigureFile> files;

  void add(const std::string& owner, const page::Figure& figure) {
    for (const page::HeatMap& map : figure.maps) {
      add_heat(owner, map.ranks, map.detail, false);
      if (map.nodes) add_heat(owner, *map.nodes, map.detail, true);
    }
    if (figure.kind == "table" || figure.kind == "heat") return;
    add_chart(owner, figure);
    if (!figure.timeline) return;
    for (const page::Figure& each :
         call_figures(*figure.timeline, figure.timeline->calls[figure.highlights[0].row]))
      add_chart(owner, each);
  }

 private:
  void add_chart(const std::string& owner, const page::Figure& figure) {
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

std::vector<FigureFile> figure_files(const page::Page& page) {
  Folder folder;
  for (const auto& [name, blocks] : page::sections) {
    for (const page::Block& block : page.*blocks) {
      for (const page::Figure& figure : block.figures) folder.add(block.title, figure);
    }
  }
  return std::move(folder.files);
}

}  // namespace a2av
