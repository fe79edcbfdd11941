#include "analysis/series/scaling.hpp"

#include <algorithm>

#include "analysis/statistics/estimates.hpp"
#include "analysis/statistics/ranges.hpp"

namespace a2av {
namespace {

std::string without_digits(std::string name) {
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  return name;
}

bool scale_together(const Result& a, const Result& b) {
  const bool related = without_digits(a.trace_name) == without_digits(b.trace_name) ||
                       a.patterns.front().origin == b.patterns.front().origin;
  ConditionNames ours = a.conditions[0];
  const ConditionNames& theirs = b.conditions[0];
  // A rescaled trace has no recorded arrivals and buffers.
  if (a.source.rescaled != b.source.rescaled)
    std::tie(ours.arrival, ours.buffers) = std::tie(theirs.arrival, theirs.buffers);
  return related && a.ranks != b.ranks && a.cpu == b.cpu && a.mpi == b.mpi && a.mode == b.mode &&
         a.memory == b.memory && ours == theirs &&
         (!a.model() || !b.model() || a.model()->sets_identity == b.model()->sets_identity);
}

}  // namespace

bool on_one_curve(std::span<const ScalingCurve> curves, const Platform& a, const Platform& b) {
  return a.first().ranks != b.first().ranks && std::ranges::any_of(curves, [&](const ScalingCurve& curve) {
           return std::ranges::count(curve.points, a.name, &ScalingPoint::name) > 0 &&
                  std::ranges::count(curve.points, b.name, &ScalingPoint::name) > 0;
         });
}

ScalingCurve scaling_curve(std::vector<const Platform*> platforms) {
  std::ranges::sort(platforms, {}, [](const Platform* platform) { return platform->first().ranks; });
  const Platform& least = *platforms.front();
  const auto per_rank = [](const Result& result) {
    return std::max(1.0, bytes_moved(result)) / result.ranks;
  };
  ScalingCurve curve{least.first().trace_name, least.first().model() != nullptr, {}};
  for (const Platform* platform : platforms) {
    const Result& first = platform->first();
    Estimate speed{least.total.value / platform->total.value};
    if (platform != &least)
      speed = curve.simulated ? ratio_of_predictions(first, 0, least.first(), 0).value_or(speed)
                              : estimate_ratio(platform->launch_totals, least.launch_totals);
    const double load = per_rank(first) / per_rank(least.first());
    curve.points.push_back({platform->name,
                            first.ranks,
                            first.hosts.size(),
                            bytes_moved(first),
                            platform->total,
                            {load * speed.value, load * speed.low, load * speed.high}});
  }
  return curve;
}

std::vector<ScalingCurve> scaling_curves(std::span<const Platform> platforms) {
  std::vector<std::vector<const Platform*>> groups;
  for (const Platform& platform : platforms) {
    if (platform.first().capture()) continue;
    const auto fits = [&](const Platform* member) {
      return scale_together(member->first(), platform.first());
    };
    const auto group =
        std::ranges::find_if(groups, [&](const auto& each) { return std::ranges::all_of(each, fits); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&platform);
  }
  std::vector<ScalingCurve> curves;
  for (const auto& group : groups) {
    if (group.size() > 1) curves.push_back(scaling_curve(group));
  }
  return curves;
}

}  // namespace a2av
