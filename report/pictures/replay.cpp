#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "generators/families/families.hpp"
#include "report/answers/platform.hpp"
#include "report/answers/series.hpp"
#include "report/pictures/pictures.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t max_rows = 24;

Figure samples_figure(const Platform& platform, const LaunchDetail& detail) {
  const Result& result = platform.first();
  std::vector<Id> cases = heaviest_cases(result);
  if (result.drawn()) std::erase_if(cases, [&](Id id) { return result.cases[id].samples == 0; });
  Figure figure{"boxes",
                "Samples per case",
                std::string(platform.launches.size() > 1 ? "Of the first launch. " : "") +
                    "A box holds the middle half, and its line reaches from the fastest call to the slowest.",
                {{"case", "text", "label"},
                 {"fastest", "seconds", "least"},
                 {"first quartile", "seconds", "q1"},
                 {"median", "seconds", "value"},
                 {"third quartile", "seconds", "q3"},
                 {"slowest", "seconds", "most"},
                 {"samples", "count"},
                 {"weight", "count"}}};
  figure.keep("The heaviest", max_rows, cases.size(), "case");
  figure.shares_axis = figure.title + result.trace_name;
  for (const Id id : std::span(cases).first(std::min(cases.size(), max_rows))) {
    const auto [least, first, middle, third, most] = detail.quartiles[id];
    figure.add({case_title(result, id), least, first, middle, third, most, result.cases[id].samples,
                result.cases[id].weight});
  }
  return figure;
}

Figure run_figure(const Platform& platform) {
  Figure figure("rows", "The whole run",
                "Measured where it was captured, and predicted here, with its range.",
                {{"run", "text", "label"}, {"time", "seconds", "estimate"}}, {true});
  figure.wide = figure.opens = true;
  figure.add({"measured", Estimate{platform.whole_run->measured}});
  figure.add({platform.name + ", predicted", platform.whole_run->runs[0].seconds});
  return figure;
}

Figure members_table(const suite::Manifest& manifest) {
  Figure figure{"table",
                "What the members are",
                "A member is one workload of the suite. Its weight is how much it counts in a score.",
                {{"member", "text"}, {"weight", "number"}, {"traffic", "text"}}};
  for (const suite::Member& member : manifest.members) {
    std::vector<std::string> files;
    for (const suite::MemberFile& file : member.files) files.push_back(file.name);
    std::string traffic = fmt::format("An application's own calls, from {}{}, rescaled to the ranks",
                                      files.size() > 1 ? "the nearest of " : "", listed(files));
    if (const auto& synthetic = member.synthetic) {
      const auto family = std::ranges::find(families(), synthetic->family, &Family::name);
      traffic = fmt::format("Generated: {}; messages of up to {} on average",
                            family == families().end() ? synthetic->family : family->description,
                            format_bytes(static_cast<double>(synthetic->message_bytes)));
    }
    figure.add({member.name, member.weight, traffic});
  }
  return figure;
}

}  // namespace

void draw_replay(Document& document, const Platform& platform, const LaunchDetail& detail) {
  const Result& first = platform.first();
  if (platform.outcomes && first.hosts.size() > 1)
    document.show(Section::replay, rates_figure(first, platform.hosts));
  if (!platform.outcomes) draw_sweep(document, platform);
  if (platform.has_run() && document.topic == Topic::result)
    document.show(Section::replay, run_figure(platform));
  document.show(Section::replay, samples_figure(platform, detail));
}

void draw_platforms(Document& document, std::span<const Platform* const> platforms) {
  const auto all = [&](auto holds) { return std::ranges::all_of(platforms, holds); };
  if (all([](const Platform* each) { return each->slowdowns.has_value(); }))
    document.show(Section::platforms, slowdowns_figure(platforms));
  const bool of_runs = all(&Platform::has_run);
  const Bounds bounds{of_runs || all([](const Platform* each) { return each->first().model() != nullptr; })};
  Figure figure("rows", of_runs ? "The whole run on each platform" : "Time on each platform",
                fmt::format("{}, with {}s. Shorter is faster.",
                            of_runs ? "Predicted" : "The typical total of the calls", bounds.name()),
                {{"platform", "text", "label"}, {"time", "seconds", "estimate"}}, bounds);
  figure.wide = figure.opens = true;
  for (const Platform* each : platforms)
    figure.add({each->name, of_runs ? each->whole_run->runs[0].seconds : each->total});
  document.show(Section::platforms, figure);
}

void draw_combinations(Document& document, const Combinations& combinations) {
  constexpr std::size_t most = 32;
  const auto& [factors, times, of_whole_run, values, effects] = combinations;
  std::vector<std::string> names;
  for (const FactorEffect& effect : effects) names.push_back(factors[effect.factor].name);
  Figure figure("rows", of_whole_run ? "The whole run in each combination" : "The calls in each combination",
                fmt::format("By {}, with ranges. The fastest comes first.", listed(names)),
                {{"combination", "text", "label"}, {"time", "seconds", "estimate"}, {"result", "id"}},
                {true});
  figure.wide = true;
  std::vector<Id> order = whole_group(static_cast<Id>(times.size()));
  std::ranges::stable_sort(order, {}, [&](Id id) { return combinations.times[id].value; });
  figure.keep("The fastest", most, order.size(), "combination");
  for (const Id id : first_of(order, most)) {
    std::vector<std::string> parts;
    for (const FactorEffect& effect : effects)
      parts.push_back(factors[effect.factor].values[values[id][effect.factor]]);
    figure.add({join(parts, ", "), times[id], id + 1});
  }
  document.show(Section::platforms, figure);
}

void draw_whole_jobs(Document& document, std::span<const WholeJob> jobs) {
  Figure figure("rows", "The whole run", "Measured where it was captured, and predicted elsewhere.",
                {{"platform", "text", "label"}});
  figure.wide = true;
  for (std::size_t part = 0; part < job_parts; ++part)
    figure.columns.push_back({std::string(part_name(static_cast<JobPart>(part))), "seconds", "stack"});
  const auto add = [&](const std::string& name, const WholeJob& job, double PartPrediction::*field) {
    std::vector<Value> row{name};
    for (const PartPrediction& part : job.parts) row.emplace_back(part.measured > 0 ? part.*field : unknown);
    figure.add(row);
  };
  for (const WholeJob& job : jobs) {
    if (!job.obstacle && figure.rows() == 0) add("measured", job, &PartPrediction::measured);
    if (!job.obstacle) add(job.there + ", predicted", job, &PartPrediction::predicted);
  }
  document.show(Section::platforms, figure);
  if (figure.rows() > 0) std::rotate(document.parts.begin(), document.parts.end() - 1, document.parts.end());
}

void draw_suite(Document& document, const suite::SuiteResults& results,
                std::span<const suite::SuiteResults> all) {
  if (!results.link_checks.empty() && results.link_checks.back().hosts.size() > 1)
    document.show(Section::fabric, rates_figure(results.link_checks.back(), results.hosts));
  if (&results != all.data()) return;
  document.show(Section::suite, members_table(results.record.manifest));
  for (const suite::Member& member : results.record.manifest.members) {
    std::vector<std::pair<std::string, const ScalingCurve*>> curves;
    for (const suite::SuiteResults& each : all) {
      if (const suite::Member* own = each.record.manifest.find(member.name))
        curves.emplace_back(all.size() > 1 ? each.path : "",
                            &each.curves[own - each.record.manifest.members.data()]);
    }
    document.show(Section::scaling, scaling_figure(member.name, curves));
  }
}

}  // namespace a2av::report
