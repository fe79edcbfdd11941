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
constexpr std::size_t max_curves = 8;

/// One curve for each condition at each setting of the other parameters. Settings are left out whole, so that
/// the conditions can be compared at those that stay.
Figure curves_figure(const Platform& platform, std::size_t parameter) {
  const Result& result = platform.first();
  const Sweep& sweep = result.sweep;
  const std::string& name = sweep.names[parameter];
  const auto across = [&](const Total& total) { return sweep.points[total.point][parameter]; };
  std::vector<std::vector<Total>> settings;
  std::map<std::vector<std::string>, std::size_t> known;
  for (const Total& total : platform.totals) {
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
                 {"total", "seconds", "estimate"}},
                bounds};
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
      if (total.condition < conditions) figure.add({across(total), join(parts, ", "), total.time});
    }
  }
  return figure;
}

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
  for (std::size_t parameter = 0; !platform.outcomes && parameter < first.sweep.names.size(); ++parameter)
    document.show(Section::replay, curves_figure(platform, parameter));
  document.show(Section::replay, samples_figure(platform, detail));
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
