#include <algorithm>
#include <set>

#include "analysis/statistics/standing.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "report/page/sections/sections.hpp"

namespace a2av::page {
namespace {

constexpr std::size_t max_rows = 24;
constexpr std::size_t max_curves = 8;

Figure totals_figure(const std::string& title, const std::string& note, const std::string& label,
                     Bounds bounds) {
  return {"rows",
          title,
          note,
          {{label, "text", "label"},
           {"total", "seconds", "value"},
           bounds.low("seconds"),
           bounds.high("seconds")}};
}

void add_explanation(Block& block, const Result& result) {
  const Outcomes outcomes = outcomes_of(result);
  const Bounds bounds = bounds_of(result);
  Figure ranking{"rows",
                 "What one change would save",
                 fmt::format("As a share of the {} spent, with {}s. The savings overlap, and do not add up.",
                             format_time(outcomes.baseline.value), bounds.name()),
                 {{"change", "text", "label"},
                  {"saving", "share", "value"},
                  bounds.low("share"),
                  bounds.high("share"),
                  {"verdict", "text", "verdict"},
                  {"saved", "seconds"}},
                 true};
  Figure advice{
      "table", "How to get a saving", "", {{"change", "text"}, {"saving", "share"}, {"how", "text"}}, true};
  for (const auto& [experiment, total, saved, saving, verdict] : outcomes.changes) {
    const std::string name = experiment.change.starts_with(experiment.cause)
                                 ? experiment.change
                                 : experiment.cause + ": " + experiment.change;
    // Such a limit says only that there were few samples.
    const bool is_open = saving.low < -1 && 1 - saving.low > vague_reach * (1 - saving.value);
    ranking.add({name, saving.value, is_open ? unknown : saving.low, saving.high, verdict, saved});
    if (verdict == "saves") advice.add({name, saving.value, experiment.how});
  }
  block.figures.push_back(ranking);
  block.figures.push_back(advice);

  const bool of_transfer = !std::isnan(outcomes.transfer);
  Figure parts = totals_figure(
      "Parts of the traffic",
      fmt::format("The {} of each on its own, with {}s.", of_transfer ? "transfer" : "time", bounds.name()),
      "traffic", bounds);
  const Estimate all = of_transfer ? Estimate{outcomes.transfer} : outcomes.baseline;
  parts.add({"all of it", all.value, all.low, all.high});
  for (const Outcome& part : outcomes.parts)
    parts.add({part.experiment.change, part.total.value, part.total.low, part.total.high});
  block.figures.push_back(parts);
  if (result.hosts.size() > 1) block.figures.push_back(rates_figure(result));
}

Figure conditions_figure(const Platform& platform) {
  const auto [spent, times, launches] = condition_times(platform);
  const Bounds bounds = bounds_of(platform.first());
  Figure figure = totals_figure(
      "Side by side",
      fmt::format("{} each{}{}, with its {}.", spent ? "What was spent with" : "The typical total of",
                  launches.empty() ? "" : ", ", launches, bounds.name()),
      "variant", bounds);
  figure.wide = true;
  figure.shares_axis = figure.title + platform.first().trace_name;
  figure.columns.push_back({"is", "text", "verdict"});
  for (const Id id : fastest_first(times))
    figure.add({condition_name(platform.first(), id), times[id].value, times[id].low, times[id].high,
                id == 0 ? "baseline" : ""});
  return figure;
}

Figure launches_figure(const Platform& platform) {
  Figure figure =
      totals_figure("Launches", "Each one's typical total, with its own 95% interval.", "launch", {});
  figure.wide = true;
  figure.shares_axis = figure.title + platform.first().trace_name;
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

/// One curve for each condition at each setting of the other parameters. Settings are left out whole, so that
/// the conditions can be compared at those that stay.
Figure curves_figure(const Platform& platform, std::size_t parameter) {
  const Result& result = platform.first();
  const Sweep& sweep = result.sweep;
  const std::string& name = sweep.names[parameter];
  const auto across = [&](const Total& total) { return sweep.points[total.point][parameter]; };
  std::vector<std::vector<Total>> settings;
  std::map<std::vector<std::string>, std::size_t> known;
  for (const Total& total : usual_totals(platform)) {
    const auto [place, added] =
        known.try_emplace(other_parameters(sweep, total.point, parameter), settings.size());
    (added ? settings.emplace_back() : settings[place->second]).push_back(total);
  }
  const Bounds bounds = bounds_of(result);
  Figure figure{"curves",
                "Total against " + name,
                fmt::format("With {}s.", bounds.name()),
                {{name, name == "bytes" ? "bytes" : "number", "label"},
                 {"curve", "text", "group"},
                 {"total", "seconds", "value"},
                 bounds.low("seconds"),
                 bounds.high("seconds")}};
  if (settings[0].size() < 2 * result.conditions.size()) return figure;
  const std::size_t conditions = std::min(result.conditions.size(), max_curves);
  const std::size_t shown = std::min(settings.size(), max_curves / conditions);
  figure.keep("It shows", shown * conditions, settings.size() * result.conditions.size(), "curve");
  for (std::size_t i = 0; i < shown; ++i) {
    std::vector<Total>& totals = settings[i * (settings.size() - 1) / std::max<std::size_t>(shown - 1, 1)];
    std::ranges::stable_sort(totals, {},
                             [&](const Total& total) { return std::pair(total.condition, across(total)); });
    for (const Total& total : totals) {
      std::vector<std::string> parts = other_parameters(sweep, total.point, parameter);
      if (conditions > 1) parts.push_back(condition_name(result, total.condition));
      if (total.condition < conditions)
        figure.add({across(total), join(parts, ", "), total.time.value, total.time.low, total.time.high});
    }
  }
  return figure;
}

Figure samples_figure(const ResultInput& input) {
  const Result& result = input.platform.first();
  std::vector<Id> cases = heaviest_cases(result);
  if (result.drawn) std::erase_if(cases, [&](Id id) { return result.cases[id].samples == 0; });
  Figure figure{"boxes",
                "Samples per case",
                std::string(input.platform.launches.size() > 1 ? "Of the first launch. " : "") +
                    "A box holds the middle half, and its line reaches from the fastest call to the slowest.",
                {{"case", "text", "label"},
                 {"fastest", "seconds", "least"},
                 {"first quartile", "seconds", "q1"},
                 {"median", "seconds", "value"},
                 {"third quartile", "seconds", "q3"},
                 {"slowest", "seconds", "most"},
                 {"samples", "count"},
                 {"weight", "count"}},
                true};
  figure.keep("The heaviest", max_rows, cases.size(), "case");
  figure.shares_axis = figure.title + result.trace_name;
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
    block.figures.push_back(conditions_figure(input.platform));
  }
  for (std::size_t parameter = 0; !result.explanation && parameter < result.sweep.names.size(); ++parameter)
    block.figures.push_back(curves_figure(input.platform, parameter));
  if (input.platform.launches.size() > 1 && !has_trend(input.platform))
    block.figures.push_back(launches_figure(input.platform));
  block.figures.push_back(samples_figure(input));
}

}  // namespace a2av::page
