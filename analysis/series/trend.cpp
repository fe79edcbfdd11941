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

const Context& context_of(const Platform& platform) { return platform.first(); }
const Context& context_of(const LinkCheck& check) { return check; }

void add_point(Trend& trend, TrendPoint point, const std::map<std::string, std::vector<double>>& hosts) {
  trend.points.push_back(point);
  for (const auto& [host, figures] : hosts) {
    auto own = std::ranges::lower_bound(trend.hosts, host, {}, &HostTrend::host);
    if (own == trend.hosts.end() || own->host != host) own = trend.hosts.insert(own, {host, {}});
    point.figure = {median(figures)};
    own->points.push_back(point);
  }
}

void add_point(Trend& trend, const Platform& platform) {
  std::map<std::string, std::vector<double>> hosts;
  for (const Result& launch : platform.launches) {
    if (!path_exists(launch.folder + "/ranks.csv")) continue;
    for (const Portion& node : node_portions(read_rank_portions(launch.folder, launch)))
      hosts[node.host].push_back(node.time);
  }
  trend.trace = platform.first().trace_name;
  add_point(trend, {platform.name, platform.first().date, platform.first().job, platform.total}, hosts);
}

void add_point(Trend& trend, const LinkCheck& check) {
  std::map<std::string, std::vector<double>> hosts;
  for (Id host = 0; host < check.rates.size(); ++host) hosts[check.hosts[host]] = {check.rates[host].link()};
  trend.of_links = true;
  add_point(trend, {check.folder, check.date, check.job, {usual_rates(check.rates).link()}}, hosts);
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

bool measure_the_same(const Platform& a, const Platform& b) { return same_cases(a.first(), b.first()); }

/// A link's rate depends on how many ranks fill it, and not on how many hosts there are.
bool measure_the_same(const LinkCheck& a, const LinkCheck& b) {
  const auto streams = [](const LinkCheck& check) {
    return std::min(std::ranges::min(ranks_by_host(check)), max_link_streams);
  };
  return streams(a) == streams(b);
}

template <class Dated>
std::vector<Trend> trends_among(std::vector<Dated> all, double threshold, std::span<const Dated> baseline) {
  std::ranges::stable_sort(all, {}, [](const Dated& each) { return context_of(each).date; });
  std::vector<const Dated*> firsts;
  std::vector<Trend> trends;
  for (const Dated& each : all) {
    const auto place = static_cast<std::size_t>(
        std::ranges::find_if(firsts, [&](const Dated* first) { return measure_the_same(*first, each); }) -
        firsts.begin());
    if (place == firsts.size()) firsts.push_back(&each);
    trends.resize(firsts.size());
    trends[place].ranks = context_of(each).ranks;
    add_point(trends[place], each);
  }
  for (std::size_t place = 0; place < trends.size(); ++place) {
    Trend usual;
    for (const Dated& each : baseline) {
      if (measure_the_same(each, *firsts[place])) add_point(usual, each);
    }
    trends[place] = judged(std::move(trends[place]), usual, threshold);
  }
  return trends;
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
  return trends_among(std::move(platforms), threshold, baseline);
}

std::vector<Trend> trends_of(std::vector<LinkCheck> checks, double threshold,
                             std::span<const LinkCheck> baseline) {
  std::erase_if(checks, [](const LinkCheck& check) { return check.hosts.size() < 2; });
  return trends_among(std::move(checks), threshold, baseline);
}

}  // namespace a2av
