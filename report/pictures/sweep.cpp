#include "report/answers/sweep.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.hpp"
#include "report/answers/platform.hpp"
#include "report/pictures/pictures.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t max_curves = 24;
constexpr std::size_t max_mixed_curves = 8;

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
  figure.ordered = result.conditions.size() == 1;
  if (settings[0].size() < 2 * result.conditions.size()) return figure;
  const std::size_t conditions = std::min(result.conditions.size(), max_mixed_curves);
  const std::size_t shown =
      std::min(settings.size(), (conditions > 1 ? max_mixed_curves : max_curves) / conditions);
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

Figure slowdown_frame(const std::string& title, const Slowdowns& slowdowns, const std::string& note) {
  Figure figure{
      "curves",
      title,
      fmt::format(
          "The time ÷ that with imbalance {:g}{}. At the bound it grows as the busiest rank's bytes do.",
          slowdowns.least(), note),
      {{"imbalance", "number", "label"}, {"curve", "text", "group"}, {"slowdown", "ratio", "estimate"}}};
  figure.wide = figure.opens = true;
  return figure;
}

void add_bound(Figure& figure, const Slowdowns& slowdowns) {
  for (const MeanSlowdown& mean : slowdowns.means)
    figure.add({mean.imbalance, bound_curve, Estimate{mean.imbalance / slowdowns.least()}});
}

Figure slowdown_figure(const Platform& platform, Id condition) {
  const Result& result = platform.first();
  const Slowdowns& slowdowns = *platform.slowdowns;
  const std::string name = condition_name(result, condition);
  Figure figure = slowdown_frame("Slowdown against imbalance" + (name.empty() ? "" : ", with " + name),
                                 slowdowns, result.model() ? "" : ", with 95% intervals");
  figure.ordered = true;
  std::map<std::vector<double>, std::map<double, Slowdown>> curves;
  for (const Slowdown& each : slowdowns.all) {
    std::vector<double> others = result.sweep.points[each.point];
    const double imbalance = std::exchange(others[slowdowns.parameter], 0);
    if (each.condition == condition) curves[others][imbalance] = each;
  }
  const std::size_t every = (curves.size() - 1) / max_curves + 1;
  figure.keep("It shows", (curves.size() - 1) / every + 1, curves.size(), "curve");
  for (std::size_t place = 0; const auto& [others, curve] : curves) {
    if (place++ % every != 0) continue;
    for (const auto& [imbalance, each] : curve) {
      const std::string label = join(other_parameters(result.sweep, each.point, slowdowns.parameter), ", ");
      figure.add({imbalance, label.empty() ? "slowdown" : label, each.ratio});
    }
  }
  add_bound(figure, slowdowns);
  return figure;
}

}  // namespace

void draw_sweep(Document& document, const Platform& platform) {
  const Result& first = platform.first();
  for (Id id = 0; platform.slowdowns && id < std::min(first.conditions.size(), max_mixed_curves); ++id)
    document.show(Section::replay, slowdown_figure(platform, id));
  for (std::size_t parameter = 0; parameter < first.sweep.names.size(); ++parameter) {
    if (!platform.slowdowns || first.conditions.size() > 1 || parameter != platform.slowdowns->parameter)
      document.show(Section::replay, curves_figure(platform, parameter));
  }
}

Figure slowdowns_figure(std::span<const Platform* const> platforms) {
  const Slowdowns& first = *platforms[0]->slowdowns;
  Figure figure = slowdown_frame("Slowdown on each platform", first, ", on average over the sizes");
  for (const Platform* platform : platforms) {
    for (const MeanSlowdown& mean : platform->slowdowns->means)
      figure.add({mean.imbalance, platform->name, mean.ratio});
  }
  add_bound(figure, first);
  return figure;
}

}  // namespace a2av::report
