#include "report/text/series_text.hpp"

#include <algorithm>

#include "analysis/statistics/standing.hpp"
#include "core/base/files.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "report/text/rates_text.hpp"
#include "report/text/result_text.hpp"

namespace a2av {
namespace {

constexpr std::size_t most_dates = 12;
constexpr std::size_t most_trend_hosts = 8;

std::string figure_text(const Trend& trend, double figure) {
  return trend.of_links ? rate_text(figure) : format_time(figure);
}

std::string mark_of(const TrendPoint& point) {
  return point.stands_out() ? fmt::format("{}: stands out", name_in(verdict_names, point.verdict)) : "";
}

/// The newest, and any older one that stands out.
std::string dates_text(const Trend& trend) {
  TextTable table({"<date", "<result", "<job", trend.of_links ? "median link" : "time", "95% interval",
                   "time / usual", "<"});
  std::size_t left_out = 0;
  for (std::size_t i = 0; i < trend.points.size(); ++i) {
    const TrendPoint& point = trend.points[i];
    if (i + most_dates < trend.points.size() && !point.stands_out()) {
      ++left_out;
      continue;
    }
    table.add({point.date, point.name, point.job, figure_text(trend, point.figure.value),
               trend.of_links ? "" : interval_text(point.figure),
               std::isnan(point.usual) ? "" : fmt::format("{:.2f}", point.ratio.value), mark_of(point)});
  }
  return table.text() +
         (left_out == 0 ? "" : fmt::format("  and {} in --json\n", count_of(left_out, "older result")));
}

/// Those that stand out first, and then the slowest.
std::string hosts_text(const Trend& trend) {
  if (trend.hosts.size() < 2) return {};
  std::vector<const HostTrend*> hosts;
  for (const HostTrend& host : trend.hosts) hosts.push_back(&host);
  std::ranges::stable_sort(hosts, std::greater(), [](const HostTrend* host) {
    return std::pair(std::ranges::any_of(host->points, &TrendPoint::stands_out),
                     std::fmax(host->points.back().ratio.value, 0));
  });
  TextTable table({"<host", "results", "usual", "newest", "<stands out"});
  for (const HostTrend* host : std::span(hosts).first(std::min(hosts.size(), most_trend_hosts))) {
    std::string marks;
    for (const TrendPoint& point : host->points) {
      if (point.stands_out())
        marks = fmt::format("{} on {}: {}", name_in(verdict_names, point.verdict), point.date,
                            figure_text(trend, point.figure.value));
    }
    const TrendPoint& newest = host->points.back();
    table.add({host->host, format_count(host->points.size()), figure_text(trend, newest.usual),
               figure_text(trend, newest.figure.value), marks});
  }
  return "\n" + table.text() +
         (hosts.size() > most_trend_hosts
              ? fmt::format("  and {} in --json\n", count_of(hosts.size() - most_trend_hosts, "more host"))
              : "");
}

}  // namespace

std::string efficiency_text(const ScalingPoint& point) {
  return std::isnan(point.efficiency.value) ? "-" : format_percent(point.efficiency.value);
}

std::string scaling_finding(const ScalingCurve& curve) {
  const ScalingPoint& first = curve.points.front();
  const ScalingPoint& last = curve.points.back();
  return fmt::format("From {} to {}, the time goes from {} to {}, at an efficiency of {}.",
                     format_count(first.ranks), count_of(last.ranks, "rank"), format_time(first.time.value),
                     format_time(last.time.value), efficiency_text(last));
}

std::string scaling_text(const ScalingCurve& curve) {
  constexpr double bar_width = 20;
  double longest = 0;
  for (const ScalingPoint& point : curve.points) longest = std::fmax(longest, point.time.value);
  TextTable table({"ranks", "hosts", "bytes", "time", "<", curve.simulated ? "range" : "95% interval",
                   "efficiency", "95% interval"});
  for (const ScalingPoint& point : curve.points) {
    const Estimate& efficiency = point.efficiency;
    const double bar = point.time.value > 0 ? std::ceil(bar_width * point.time.value / longest) : 0;
    table.add({format_count(point.ranks), format_count(point.hosts), format_bytes(point.bytes),
               format_time(point.time.value), std::string(static_cast<std::size_t>(bar), '#'),
               interval_text(point.time), efficiency_text(point),
               !curve.simulated && efficiency.low < efficiency.high && !says_nothing(efficiency)
                   ? format_percent(efficiency.low) + " to " + format_percent(efficiency.high)
                   : ""});
  }
  return fmt::format("Scaling of {}{}:\n{}{}\n", printable(curve.trace), curve.simulated ? ", simulated" : "",
                     table.text(), efficiency_note);
}

std::vector<std::string> standing_findings(const Platform& platform, double threshold) {
  std::vector<std::string> findings;
  for (std::size_t i = 0; const Ratio& standing : against_the_rest(platform.totals(), threshold)) {
    const Result& launch = platform.launches[i++];
    if (!stands_out(standing)) continue;
    findings.push_back(fmt::format(
        "Launch {}, of {}, stands out: its typical total is {}, where {} is usual.", file_name(launch.folder),
        launch.date, format_time(standing.other), format_time(standing.baseline)));
  }
  return findings;
}

std::string trend_conclusion(const Trend& trend) {
  const TrendPoint& newest = trend.points.back();
  if (std::isnan(newest.usual))
    return "It takes three results that are alike to tell whether one stands out.";
  if (newest.stands_out()) {
    auto first = trend.points.end() - 1;
    while (first != trend.points.begin() && first[-1].verdict == newest.verdict) --first;
    return fmt::format("The newest is clearly {}: {}, where {} is usual.{}",
                       name_in(verdict_names, newest.verdict), figure_text(trend, newest.figure.value),
                       figure_text(trend, newest.usual),
                       &*first == &newest || trend.has_baseline
                           ? ""
                           : fmt::format(" That has lasted for {}. To accept it: --since {}",
                                         count_of(trend.points.end() - first, "result"),
                                         printable(first->date.substr(0, 10))));
  }
  return trend.newest_is_slower() ? "In the newest, a host is clearly slower than it was."
                                  : "The newest does not stand out.";
}

std::string trend_text(std::span<const Trend> trends, bool has_newest) {
  std::vector<std::string> parts;
  for (const Trend& trend : trends) {
    parts.push_back(fmt::format(
        "{}, by date:\n{}{}{}\n",
        trend.of_links ? "Links"
                       : fmt::format("{} on {}", printable(trend.trace), count_of(trend.ranks, "rank")),
        dates_text(trend), hosts_text(trend),
        has_newest || trend.newest_is_slower() ? trend_conclusion(trend)
                                               : "A newer result cannot be judged."));
  }
  return join(parts, "\n");
}

}  // namespace a2av
