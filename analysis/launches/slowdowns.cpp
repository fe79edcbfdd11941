#include "analysis/launches/slowdowns.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/statistics/estimates.hpp"

namespace a2av {
namespace {

/// A slowdown that is surely below this, and most likely below the threshold, is next to nothing.
constexpr double surely_free = 1.15;

std::optional<std::size_t> parameter_named(const Sweep& sweep, std::string_view name) {
  const auto found = std::ranges::find(sweep.names, name);
  if (found == sweep.names.end()) return std::nullopt;
  return static_cast<std::size_t>(found - sweep.names.begin());
}

/// The ends of their intervals are averaged too, since the points of one launch do not err independently.
Estimate mean_slowdown(std::span<const Estimate> ratios) {
  Estimate mean{1, 1, 1};
  for (const Estimate& ratio : ratios) {
    for (const auto field : {&Estimate::value, &Estimate::low, &Estimate::high})
      mean.*field *= std::pow(ratio.*field, 1.0 / static_cast<double>(ratios.size()));
  }
  return mean;
}

/// Any third parameter stays at its last value.
void conclude(Slowdowns& slowdowns, const Sweep& sweep) {
  const std::size_t size = slowdowns.size_parameter.value_or(slowdowns.parameter);
  std::vector<double> last = sweep.points[slowdowns.all.back().point];
  last[slowdowns.parameter] = slowdowns.most();
  std::vector<Slowdown> by_size;
  for (const Slowdown& each : slowdowns.all) {
    std::vector<double> point = sweep.points[each.point];
    if (slowdowns.size_parameter) point[size] = last[size];
    if (each.condition == 0 && point == last) by_size.push_back(each);
  }
  std::ranges::sort(by_size, {}, [&](const Slowdown& each) { return sweep.points[each.point][size]; });
  if (by_size.empty()) return;
  slowdowns.worst = std::ranges::max(by_size, {}, [](const Slowdown& each) { return each.ratio.value; });
  slowdowns.worst_is_clear = verdict_of(slowdowns.worst.ratio, usual_threshold) == Verdict::slower;
  for (const auto& [point, condition, ratio] : by_size) {
    if (!(ratio.value < 1 + usual_threshold && ratio.high < surely_free)) break;
    slowdowns.free_up_to = point;
  }
  for (auto each = by_size.rbegin(); each != by_size.rend(); ++each) {
    const double ratio = each->ratio.value;
    if (verdict_of(each->ratio, usual_threshold) != Verdict::slower ||
        2 * (ratio - 1) < by_size.back().ratio.value - 1)
      break;
    const CostlySizes before = slowdowns.costly.value_or(CostlySizes{0, ratio, ratio});
    slowdowns.costly = {each->point, std::min(before.least, ratio), std::max(before.most, ratio)};
  }
}

}  // namespace

std::optional<Slowdowns> slowdowns_of(std::span<const Result> launches) {
  const Sweep& sweep = launches[0].sweep;
  const auto parameter = parameter_named(sweep, "imbalance");
  if (!parameter || !std::ranges::all_of(launches, has_total)) return std::nullopt;
  Slowdowns slowdowns{*parameter, parameter_named(sweep, "bytes")};
  if (!slowdowns.size_parameter) slowdowns.size_parameter = parameter_named(sweep, "scale_bytes");
  std::map<std::vector<double>, Id> places;
  double least = INFINITY;
  for (Id id = 0; const std::vector<double>& point : sweep.points) {
    places[point] = id++;
    least = std::min(least, point[*parameter]);
  }
  std::vector<std::vector<Total>> totals;
  for (const Result& launch : launches) totals.push_back(totals_of(launch));
  const std::size_t conditions = launches[0].conditions.size();

  std::map<double, std::vector<std::vector<Estimate>>> by_imbalance;
  for (std::size_t id = 0; id < totals[0].size(); ++id) {
    const Total& total = totals[0][id];
    std::vector<double> even = sweep.points[total.point];
    const double imbalance = std::exchange(even[*parameter], least);
    if (!places.contains(even)) return std::nullopt;
    const std::size_t even_id = places[even] * conditions + total.condition;
    std::vector<Estimate> ratios;
    // The two are of the same launch, so what it does to both cancels. So does the model's error, mostly.
    for (const std::vector<Total>& own : totals) {
      const double ratio = own[id].time.value / own[even_id].time.value;
      if (!(ratio > 0 && std::isfinite(ratio))) return std::nullopt;
      ratios.push_back(id == even_id || launches[0].model()
                           ? Estimate{ratio, ratio, ratio}
                           : ratio_of_estimates(own[even_id].time, own[id].time));
    }
    slowdowns.all.push_back(
        {total.point, total.condition, id == even_id ? ratios[0] : pooled(ratios, std::identity())});
    by_imbalance[imbalance].resize(launches.size());
    for (std::size_t launch = 0; launch < ratios.size() && total.condition == 0; ++launch)
      by_imbalance[imbalance][launch].push_back(ratios[launch]);
  }
  if (by_imbalance.size() < 2) return std::nullopt;
  for (const auto& [imbalance, by_launch] : by_imbalance) {
    MeanSlowdown& mean = slowdowns.means.emplace_back(MeanSlowdown{imbalance});
    for (const std::vector<Estimate>& ratios : by_launch) mean.launches.push_back(mean_slowdown(ratios));
    mean.ratio = imbalance == least ? mean.launches[0] : pooled(mean.launches, std::identity());
  }
  conclude(slowdowns, sweep);
  return slowdowns;
}

Ratio compare_slowdowns(const Slowdowns& baseline, const Slowdowns& other, double threshold) {
  const MeanSlowdown& ours = baseline.means.back();
  const MeanSlowdown& theirs = other.means.back();
  const Estimate ratio = estimate_ratio(ours.launches, theirs.launches);
  return {ours.ratio.value, theirs.ratio.value, ratio, verdict_of(ratio, threshold)};
}

}  // namespace a2av
