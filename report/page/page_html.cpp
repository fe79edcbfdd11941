#include <algorithm>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "report/heat/palette.hpp"
#include "report/page/charts/charts.hpp"
#include "report/page/page.hpp"
#include "report/page/page_sources.hpp"

namespace a2av::report {
namespace {

/// Whole numbers without ".0", and the others to 9 digits.
Json number_json(double number) {
  if (!std::isfinite(number)) return {};
  if (std::abs(number) < 0x1p53 && number == std::floor(number)) return static_cast<std::int64_t>(number);
  return std::strtod(fmt::format("{:.9g}", number).c_str(), nullptr);
}

/// JavaScript's numbers are exact to 53 bits, so larger ones go as text.
Json bytes_json(Bytes bytes) { return bytes >> 53 == 0 ? Json(bytes) : Json(std::to_string(bytes)); }

Json scales_json(const HeatCells& heat) {
  Json scales;
  for (const auto& [name, scale] : scale_names) {
    const HeatClasses classes = heat_classes(heat.least, heat.most, scale);
    const std::size_t count = classes.labels.size();
    Json legend = Json::array();
    // On a dark page the ramp runs the other way, and stops short of its darkest end.
    for (std::size_t i = 1; i < count; ++i)
      legend.push_back({{"label", classes.labels[i]},
                        {"light", colour_text(i, count)},
                        {"dark", colour_text(count - i, count + 2)}});
    scales[std::string(name)] = {{"edges", classes.edges}, {"classes", std::move(legend)}};
  }
  return scales;
}

Json heat_json(const HeatCells& heat) {
  // Small differences take few digits.
  Json cells = Json::array();
  Rank last = 0;
  for (const auto& [src, dst, bytes] : heat.cells) {
    cells.push_back(std::int64_t{src} - last);
    cells.push_back(std::int64_t{dst} - src);
    cells.push_back(bytes_json(bytes));
    last = src;
  }
  Json runs = Json::array();
  for (const auto& [position, rank] : heat.runs) runs.push_back({position, rank});
  return {{"title", heat.title},       {"size", heat.size},
          {"perBin", heat.per_bin},    {"cells", std::move(cells)},
          {"runs", std::move(runs)},   {"sent", heat.sent},
          {"received", heat.received}, {"hostStarts", heat.host_starts},
          {"hosts", heat.hosts},       {"scales", scales_json(heat)}};
}

Json timeline_json(const TimedCalls& timeline) {
  std::int64_t tick_ns = 0;
  for (const TimedCall& call : timeline.calls) {
    for (const auto* times : {&call.arrivals_ns, &call.times_ns}) {
      for (const std::int64_t time : *times) tick_ns = std::gcd(tick_ns, time);
    }
  }
  tick_ns = std::max<std::int64_t>(tick_ns, 1);
  const auto in_ticks = [&](std::vector<std::int64_t> times) {
    for (std::int64_t& time : times) time /= tick_ns;
    return times;
  };
  Json json{
      {"tickNs", tick_ns}, {"hosts", timeline.hosts}, {"calls", Json::array()}, {"ranks", Json::array()}};
  for (const TimedCall& call : timeline.calls)
    json["calls"].push_back({{"ranks", call.ranks},
                             {"arrivals", in_ticks(call.arrivals_ns)},
                             {"times", in_ticks(call.times_ns)},
                             {"last", call.last},
                             {"lastRow", call.last_row}});
  for (const CallRanks& ranks : timeline.ranks)
    json["ranks"].push_back({{"perBin", ranks.per_bin},
                             {"ranks", ranks.ranks},
                             {"sent", ranks.sent},
                             {"received", ranks.received},
                             {"hosts", ranks.hosts}});
  for (const auto& [title, note, columns] : call_views()) {
    Json parts;
    for (const auto& [name, colour] : figures::swatches_of(columns))
      parts.push_back({{"name", name}, {"light", colour.light}, {"dark", colour.dark}});
    json["views"].push_back({{"title", title}, {"note", note}, {"parts", std::move(parts)}});
  }
  return json;
}

/// For a phone, for half of a desktop's page, and for all of it. The page stretches the nearest.
Json drawings_json(const Figure& figure) {
  Json drawings;
  for (const double width : {320, 526, 1040}) {
    figures::Sheet sheet(width);
    figures::draw_chart(sheet, figure);
    Json marks;
    for (const auto& [from, to] : sheet.marks) {
      for (const double place : {from.x, from.y, to.x, to.y})
        marks.push_back(number_json(std::round(10 * place) / 10));
    }
    drawings.push_back({{"width", width}, {"svg", sheet.svg()}, {"marks", std::move(marks)}});
  }
  return drawings;
}

Json dark_colours_json() {
  Json colours;
  const auto add = [&](std::span<const figures::Colour> more) {
    for (const auto& [light, dark] : more) colours[std::string(light)] = dark;
  };
  add(figures::single_colours);
  add(figures::series_colours);
  add(figures::load_colours);
  add(figures::ordered_colours);
  return colours;
}

Json figure_json(const Figure& figure, const std::string& owner) {
  Json json{{"kind", figure.kind},       {"owner", owner},
            {"title", figure.title},     {"note", figure.note},
            {"omitted", figure.omitted}, {"wide", figure.wide || figure.opens},
            {"folded", figure.folded},   {"highlights", Json::array()},
            {"columns", Json::array()}};
  for (const Series& column : figure.columns) {
    Json values = column.texts;
    for (const double number : column.numbers) values.push_back(number_json(number));
    json["columns"].push_back(
        {{"name", column.name}, {"unit", column.unit}, {"role", column.role}, {"values", std::move(values)}});
  }
  if (figure.kind != "table" && figure.kind != "heat") json["drawings"] = drawings_json(figure);
  for (const auto& [text, row, column, map] : figure.highlights)
    json["highlights"].push_back({{"text", text}, {"row", row}, {"column", column}, {"map", map}});
  for (const HeatMap& map : figure.maps) {
    json["maps"].push_back({{"name", map.name},
                            {"detail", map.detail},
                            {"ranks", heat_json(map.ranks)},
                            {"nodes", map.nodes ? heat_json(*map.nodes) : Json()}});
  }
  if (figure.timeline) json["timeline"] = timeline_json(*figure.timeline);
  return json;
}

/// The Summary has a document's words, and each other section those of its figures that belong there.
Json block_json(const Document& document, Section section) {
  Json json{{"title", document.title},    {"subtitle", ""},
            {"headlines", Json::array()}, {"findings", Json::array()},
            {"warnings", Json::array()},  {"figures", Json::array()}};
  std::vector<std::string> facts{document.subtitle};
  for (const Figure* figure : document.figures()) {
    if (figure->section == section && figure->kind != "facts" && !figure->opens)
      json["figures"].push_back(figure_json(*figure, document.title));
    for (std::size_t row = 0; figure->kind == "facts" && row < figure->rows(); ++row)
      facts.push_back(figure->columns[0].texts[row] + " " + figure->columns[1].texts[row]);
  }
  if (section != Section::summary) return json["figures"].empty() ? Json() : json;
  std::erase(facts, "");
  json.update({{"subtitle", join(facts, " · ")}, {"warnings", document.warnings}});
  for (const auto& [label, value, detail] : document.headlines)
    json["headlines"].push_back({{"label", label}, {"value", value}, {"detail", detail}});
  for (const Sentence* sentence : document.sentences()) {
    if (!sentence->text.ends_with(':') || sentence->role != Sentence::Role::detail)
      json["findings"].push_back(sentence->text +
                                 (sentence->next.value_or("").empty() ? "" : " Next: " + *sentence->next));
  }
  return json;
}

/// With no '<' in it, no text can end the script element, or open a comment in it.
std::string data_text(const Page& page) {
  Json json{{"title", page.title},
            {"origin", page.origin},
            {"darkColours", dark_colours_json()},
            {"answers", Json::array()},
            {"sections", Json::array()}};
  for (const auto& [about, sentences, caveats, advice] : page.answers)
    json["answers"].push_back(
        {{"about", about}, {"sentences", sentences}, {"caveats", caveats}, {"advice", advice}});
  for (const Document& document : page.documents) {
    for (const Figure* figure : document.figures()) {
      if (figure->opens) json["picture"] = figure_json(*figure, document.title);
    }
  }
  for (int section = 0; const char* name : {"Summary", "Patterns", "Time", "Replay", "Tuning", "Suite",
                                            "Scaling", "Trend", "Platforms", "Fabric"}) {
    Json blocks;
    for (const Document& document : page.documents) {
      if (Json block = block_json(document, static_cast<Section>(section)); !block.is_null())
        blocks.push_back(std::move(block));
    }
    if (!blocks.empty()) json["sections"].push_back({{"name", name}, {"blocks", std::move(blocks)}});
    ++section;
  }
  std::string text;
  for (const char c : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string page_html(const Page& page) {
  constexpr std::string_view mark = "@DATA@";
  const std::string_view shell = page_shell();
  const std::size_t at = shell.find(mark);
  return std::string(shell.substr(0, at)).append(data_text(page)).append(shell.substr(at + mark.size()));
}

}  // namespace a2av::report
