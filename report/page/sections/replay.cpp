#include <algorithm>
#include <set>

#include "analysis/series/standing.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "report/page/sections/sections.hpp"

namespace a2av::page {
namespace {

constexpr std::size_t max_rows = 24;
constexpr std::size_t max_curves = 8;

Figure totals_figure(const std::string& title, const std::string& note, const std::string& label) {
  return {"rows",
          title,
          note,
          {{label, "text", "label"},
           {"total", "seconds", "value"},
           {"95% low", "seconds", "low"},
           {"95% high", "seconds", "high"}}};
}

void add_explanation(Block& block, const Result& result) {
  const Outcomes outcomes = outcomes_of(result);
  Figure ranking{
      "rows",
      "What one change would save",
      fmt::format("As a share of the {} spent, with 95% intervals. The savings overlap, and do not add up.",
                  format_time(outcomes.baseline.value)),
      {{"change", "text", "label"},
       {"saving", "share", "value"},
       {"95% low", "share", "low"},
       {"95% high", "share", "high"},
       {"verdict", "text", "verdict"},
       {"typical total", "seconds"}},
      true};
  Figure advice{
      "table", "How to get a saving", "", {{"change", "text"}, {"saving", "share"}, {"how", "text"}}, true};
  for (const auto& [experiment, total, saved, saving, verdict] : outcomes.changes) {
    const std::string name = experiment.change.starts_with(experiment.cause)
                                 ? experiment.change
                                 : experiment.cause + ": " + experiment.change;
    ranking.add({name, saving.value, saving.low, saving.high, verdict, total.value});
    if (verdict == "saves") advice.add({name, saving.value, experiment.how});
  }
  block.figures.push_back(ranking);
  if (!advice.columns[0].texts.empty()) block.figures.push_back(advice);

  const bool of_transfer = !std::isnan(outcomes.transfer);
  Figure parts = totals_figure(
      "Parts of the traffic",
      fmt::format("The {} of each on its own, with 95% intervals.", of_transfer ? "transfer" : "time"),
      "traffic");
  const Estimate all = of_transfer ? Estimate{outcomes.transfer} : outcomes.baseline;
  parts.add({"all of it", all.value, all.low, all.high});
  for (const Outcome& part : outcomes.parts)
    parts.add({part.experiment.change, part.total.value, part.total.low, part.total.high});
  block.figures.push_back(parts);
  if (result.hosts.size() > 1) block.figures.push_back(rates_figure(result));
}

Figure conditions_figure(const Result& result) {
  Figure figure =
      totals_figure("Side by side", "The typical total of each, with its 95% interval.", "variant");
  for (const Total& total : totals_of(result))
    figure.add({condition_name(result, total.condition), total.time.value, total.time.low, total.time.high});
  return figure;
}

Figure launches_figure(const Platform& platform) {
  Figure figure = totals_figure(
      "Launches", "Each one's typical total, with its own 95% interval. The other figures are of the first.",
      "launch");
  figure.columns.push_back({"stands out", "text", "verdict"});
  const std::vector<Estimate> totals = platform.totals();
  for (std::size_t i = 0; const Ratio& standing : against_the_rest(totals, usual_threshold)) {
    figure.add({fmt::format("{}: {}", i + 1, platform.launches[i].date), totals[i].value, totals[i].low,
                totals[i].high,
                stands_out(standing) ? std::string(name_in(verdict_names, standing.verdict)) : ""});
    ++i;
  }
  return figure;
}

/// One curve for each combination of the other parameters and the condition.
void add_curves(Block& block, const Result& result, std::size_t parameter) {
  const Sweep& sweep = result.sweep;
  const std::string& name = sweep.names[parameter];
  std::vector<std::pair<std::string, std::vector<Total>>> curves;
  std::map<std::string, std::size_t> known;
  for (const Total& total : totals_of(result)) {
    std::vector<std::string> parts;
    for (std::size_t other = 0; other < sweep.names.size(); ++other) {
      const double value = sweep.points[total.point][other];
      if (other != parameter)
        parts.push_back(sweep.names[other] == "bytes" ? format_bytes(value)
                                                      : fmt::format("{} {:g}", sweep.names[other], value));
    }
    if (result.conditions.size() > 1) parts.push_back(condition_name(result, total.condition));
    const auto [place, added] = known.try_emplace(join(parts, ", "), curves.size());
    if (added) curves.push_back({place->first, {}});
    curves[place->second].second.push_back(total);
  }
  if (curves[0].second.size() < 2) return;
  const std::size_t shown = std::min(curves.size(), max_curves);
  Figure figure{"curves",
                "Total against " + name,
                "With 95% intervals." +
                    (shown < curves.size() ? fmt::format(" {} of the {} curves.", shown, curves.size()) : ""),
                {{name, name == "bytes" ? "bytes" : "number", "label"},
                 {"curve", "text", "group"},
                 {"total", "seconds", "value"},
                 {"95% low", "seconds", "low"},
                 {"95% high", "seconds", "high"}}};
  for (std::size_t i = 0; i < shown; ++i) {
    auto& [curve, totals] = curves[i * (curves.size() - 1) / std::max<std::size_t>(shown - 1, 1)];
    std::ranges::stable_sort(totals, {},
                             [&](const Total& total) { return sweep.points[total.point][parameter]; });
    for (const Total& total : totals)
      figure.add(
          {sweep.points[total.point][parameter], curve, total.time.value, total.time.low, total.time.high});
  }
  block.figures.push_back(std::move(figure));
}

Figure samples_figure(const ResultInput& input) {
  const Result& result = input.platform.first();
  std::vector<Id> cases = heaviest_cases(result);
  if (result.drawn) std::erase_if(cases, [&](Id id) { return result.cases[id].samples == 0; });
  Figure figure{"boxes",
                "Samples per case",
                "A box holds the middle half, and its line reaches from the fastest call to the slowest." +
                    (cases.size() > max_rows
                         ? fmt::format(" The heaviest {} of {}.", max_rows, format_count(cases.size()))
                         : ""),
                {{"case", "text", "label"},
                 {"fastest", "seconds", "least"},
                 {"first quartile", "seconds", "q1"},
                 {"median", "seconds", "value"},
                 {"third quartile", "seconds", "q3"},
                 {"slowest", "seconds", "most"},
                 {"samples", "count"},
                 {"weight", "count"}},
                true};
  for (const Id id : std::span(cases).first(std::min(cases.size(), max_rows))) {
    std::vector<double> times;
    for (const auto& round : input.samples[id]) {
      for (const CallTimes& sample : round) times.push_back(sample.time);
    }
    const auto [least, first, middle, third, most] = quartiles(times);
    figure.add(
        {case_title(result, id), least, first, middle, third, most, times.size(), result.cases[id].weight});
  }
  return figure;
}

}  // namespace

void add_replay(Page& page, const ResultInput& input) {
  const Result& result = input.platform.first();
  Block& block = page.replay.emplace_back(Block{platform_title(input.platform), result.command});
  if (result.explanation) {
    add_explanation(block, result);
  } else if (result.sweep.names.empty() && result.conditions.size() > 1) {
    block.figures.push_back(conditions_figure(result));
  }
  for (std::size_t parameter = 0; !result.explanation && parameter < result.sweep.names.size(); ++parameter)
    add_curves(block, result, parameter);
  if (input.platform.launches.size() > 1) block.figures.push_back(launches_figure(input.platform));
  block.figures.push_back(samples_figure(input));
}

}  // namespace a2av::page
