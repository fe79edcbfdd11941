#include "analysis/series/trend.hpp"

#include <algorithm>

#include "analysis/hosts/rates.hpp"
#include "analysis/statistics/standing.hpp"
#include "core/base/files.hpp"
#include "core/result_format/result_folder.hpp"

namespace a2av {
namespace {

/// A cluster has many hosts, of which some would always pass a finer one by chance.
constexpr double host_threshold = 1 / slow_share - 1;

double link_rate(const HostRates& rates) { return std::fmin(rates.sent, rates.received); }

/// Per host, the median over the launches.
std::map<std::string, double> host_figures(const Platform& platform) {
  std::map<std::string, std::vector<double>> all;
  for (const Result& launch : platform.launches) {
    for (Id host = 0; host < launch.link_rates.size(); ++host)
      all[launch.hosts[host]].push_back(link_rate(launch.link_rates[host]));
    if (!path_exists(launch.folder + "/ranks.csv") || launch.of_links()) continue;
    for (const Portion& node : node_portions(read_rank_portions(launch.folder, launch)))
      all[node.host].push_back(node.time);
  }
  std::map<std::string, double> figures;
  for (const auto& [host, values] : all) figures[host] = median(values);
  return figures;
}

void judge_points(std::vector<TrendPoint>& points, std::span<const TrendPoint> baseline, bool rates,
                  double threshold) {
  const auto times_of = [&](std::span<const TrendPoint> those) {
    std::vector<Estimate> times;
    for (const TrendPoint& point : those)
      times.push_back(rates ? Estimate{1 / point.figure.value} : point.figure);
    return times;
  };
  for (std::size_t i = 0;
       const Ratio& standing : against_the_past(times_of(points), times_of(baseline), threshold)) {
    TrendPoint& point = points[i++];
    point.usual = rates ? 1 / standing.baseline : standing.baseline;
    point.ratio = standing.ratio;
    point.verdict = standing.verdict;
  }
}

/// Not judged yet.
Trend points_of(std::span<const Platform* const> platforms) {
  if (platforms.empty()) return {};
  const Result& newest = platforms.back()->first();
  Trend trend{newest.trace_name, newest.ranks, newest.of_links()};
  std::map<std::string, std::vector<TrendPoint>> hosts;
  for (const Platform* platform : platforms) {
    const Result& first = platform->first();
    trend.points.push_back({platform->name, first.date, first.job,
                            trend.of_links ? Estimate{link_rate(usual_rates(first.link_rates))}
                                           : estimate_over_launches(platform->totals())});
    for (const auto& [host, figure] : host_figures(*platform))
      hosts[host].push_back({platform->name, first.date, first.job, {figure}});
  }
  for (auto& [host, points] : hosts) trend.hosts.push_back({host, std::move(points)});
  return trend;
}

Trend judged(Trend trend, const Trend& baseline, double threshold) {
  trend.has_baseline = !baseline.points.empty();
  judge_points(trend.points, baseline.points, trend.of_links, threshold);
  for (auto& [host, points] : trend.hosts) {
    const auto own = std::ranges::find(baseline.hosts, host, &HostTrend::host);
    judge_points(points, own == baseline.hosts.end() ? std::span<const TrendPoint>() : own->points,
                 trend.of_links, std::max(threshold, host_threshold));
  }
  return trend;
}

/// A link's rate depends on how many ranks fill it, and not on how many hosts there are.
bool measure_the_same(const Result& a, const Result& b) {
  const auto streams = [](const Result& result) {
    return std::min(std::ranges::min(ranks_by_host(result)), max_link_streams);
  };
  return a.of_links() && b.of_links() ? streams(a) == streams(b) : same_cases(a, b);
}

}  // namespace

bool Trend::newest_is_slower() const {
  const auto is_slower = [&](const TrendPoint& point) {
    return point.name == points.back().name && point.verdict == Verdict::slower;
  };
  return is_slower(points.back()) || (of_links && std::ranges::any_of(hosts, [&](const HostTrend& host) {
                                        return is_slower(host.points.back());
                                      }));
}

std::vector<Trend> trends_of(std::vector<Platform> platforms, double threshold,
                             std::span<const Platform> baseline) {
  std::ranges::stable_sort(platforms, {}, [](const Platform& platform) { return platform.first().date; });
  std::vector<std::vector<const Platform*>> groups;
  for (const Platform& platform : platforms) {
    if (platform.first().of_links() && platform.first().hosts.size() < 2) continue;
    const auto group = std::ranges::find_if(
        groups, [&](const auto& each) { return measure_the_same(each.front()->first(), platform.first()); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&platform);
  }
  std::vector<Trend> trends;
  for (const auto& group : groups) {
    std::vector<const Platform*> alike;
    for (const Platform& platform : baseline) {
      if (measure_the_same(platform.first(), group[0]->first())) alike.push_back(&platform);
    }
    trends.push_back(judged(points_of(group), points_of(alike), threshold));
  }
  return trends;
}

}  // namespace a2av
