#include "report/answers/series.hpp"

#include "core/base/units.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t most_dates = 20;
constexpr std::size_t most_trend_hosts = 8;

std::string factor_words(std::string flag) {
  std::ranges::replace(flag, '-', ' ');
  return flag == "compute ratio" ? "processors' speed" : flag;
}

std::string unit_of(const Trend& trend) { return trend.of_links ? "rate" : "seconds"; }

/// The newest, and any older one that stands out.
Figure dates_figure(const Trend& trend) {
  Figure figure("rows", "By date",
                trend.of_links ? "" : "Each result's typical total, with its 95% interval.",
                {{"date", "text", "label"},
                 {"result", "text"},
                 {"job", "text"},
                 {trend.of_links ? "median link" : "total", unit_of(trend), "estimate"},
                 {"time / usual", "ratio"},
                 {"stands out", "text", "verdict"}});
  figure.wide = true;
  figure.shares_axis = "Launches" + trend.trace;
  for (std::size_t left = trend.points.size(); const TrendPoint& point : trend.points) {
    if (left-- <= most_dates || point.stands_out())
      figure.add({point.date, point.name, point.job, point.figure, point.ratio.value,
                  point.stands_out() ? name_in(verdict_names, point.verdict) : ""});
  }
  figure.keep("The newest, and any that stand out:", figure.rows(), trend.points.size(), "result");
  return figure;
}

/// Those that stand out first, and then the slowest.
Figure hosts_table(const Trend& trend) {
  std::vector<const HostTrend*> hosts;
  for (const HostTrend& host : trend.hosts) hosts.push_back(&host);
  std::ranges::stable_sort(hosts, std::greater(), [](const HostTrend* host) {
    return std::pair(std::ranges::any_of(host->points, &TrendPoint::stands_out),
                     std::fmax(host->points.back().ratio.value, 0));
  });
  Figure figure("table", "By host", "",
                {{"host", "text"},
                 {"results", "count"},
                 {"usual", unit_of(trend)},
                 {"newest", unit_of(trend)},
                 {"stands out", "text"}});
  figure.keep("The slowest", most_trend_hosts, hosts.size(), "host");
  for (const HostTrend* host : first_of(hosts, most_trend_hosts)) {
    std::string mark;
    for (const TrendPoint& point : host->points) {
      if (point.stands_out())
        mark = fmt::format("{} on {}: {}", name_in(verdict_names, point.verdict), point.date,
                           formatted(point.figure.value, unit_of(trend)));
    }
    figure.add(
        {host->host, host->points.size(), host->points.back().usual, host->points.back().figure.value, mark});
  }
  return figure;
}

std::string trend_conclusion(const Trend& trend) {
  const TrendPoint& newest = trend.points.back();
  if (std::isnan(newest.usual))
    return "It takes three results that are alike to tell whether one stands out.";
  if (newest.stands_out()) {
    auto first = trend.points.end() - 1;
    while (first != trend.points.begin() && first[-1].verdict == newest.verdict) --first;
    return fmt::format("The newest is clearly {}: {}, where {} is usual.{}",
                       name_in(verdict_names, newest.verdict), formatted(newest.figure.value, unit_of(trend)),
                       formatted(newest.usual, unit_of(trend)),
                       &*first == &newest || trend.has_baseline
                           ? ""
                           : fmt::format(" That has lasted for {}. To accept it: --since {}",
                                         count_of(trend.points.end() - first, "result"),
                                         printable(first->date.substr(0, 10))));
  }
  return trend.newest_is_slower() ? "In the newest, a host is clearly slower than it was."
                                  : "The newest does not stand out.";
}

}  // namespace

Document trend_document(const Trend& trend, bool is_newest) {
  Document document{
      Topic::trend,
      trend.of_links ? "Links" : fmt::format("{} on {}", trend.trace, count_of(trend.ranks, "rank")),
      fmt::format("{}, up to {}", count_of(trend.points.size(), "result"), trend.points.back().date),
      trend.trace};
  document.gist("{} was measured {} times, up to {}.", document.title, trend.points.size(),
                trend.points.back().date);
  document.show(Section::trend, dates_figure(trend));
  if (trend.hosts.size() > 1) document.show(Section::trend, hosts_table(trend));
  document.lead("{}", is_newest || trend.newest_is_slower() ? trend_conclusion(trend)
                                                            : "A newer result cannot be judged.");
  document.advice = !trend.newest_is_slower() ? "Nothing. Go on measuring."
                    : trend.hosts.size() < 3
                        ? "Ask the administrators what changed on that date."
                        : fmt::format("Look for a slow host: mpirun -np {} a2av-replay --links", trend.ranks);
  return document;
}

std::string scaling_finding(const ScalingCurve& curve) {
  const ScalingPoint& first = curve.points.front();
  const ScalingPoint& last = curve.points.back();
  return fmt::format("From {} to {}, the time goes from {} to {}, at an efficiency of {}.",
                     format_count(first.ranks), count_of(last.ranks, "rank"), format_time(first.time.value),
                     format_time(last.time.value), formatted(last.efficiency.value, "share"));
}

Figure scaling_figure(const std::string& trace,
                      const std::vector<std::pair<std::string, const ScalingCurve*>>& curves) {
  const Bounds bounds{curves[0].second->simulated};
  Figure figure("curves", trace + ": time against ranks",
                fmt::format("The typical total, with {}s.", bounds.name()),
                {{"ranks", "count", "label"},
                 {"platform", "text", "group"},
                 {"hosts", "count"},
                 {"bytes", "bytes"},
                 {"time", "seconds", "estimate"},
                 {"efficiency", "share", "other"}},
                bounds);
  for (const auto& [name, curve] : curves) {
    for (const ScalingPoint& point : first_of(curve->points, curve->points.size() > 1 ? SIZE_MAX : 0))
      figure.add({point.ranks, name, point.hosts, point.bytes, point.time, point.efficiency});
  }
  return figure;
}

Document combinations_document(const Combinations& combinations) {
  const auto& [factors, times, of_whole_run, values, effects] = combinations;
  const char* subject = of_whole_run ? "the whole run" : "the calls' typical total";
  Document document{Topic::platforms, "Simulated, not measured", count_of(times.size(), "combination")};
  document.add(Sentence::Role::caveat, "The times are simulated, not measured.");
  document.advice =
      effects[0].matters
          ? fmt::format("Choose by the {} first. Before you buy, check it with a replay on the offer.",
                        factor_words(factors[effects[0].factor].name))
          : "For this job, take the cheapest.";
  std::vector<Series> columns{{"result", "id"}};
  for (const Factor& factor : factors) columns.push_back({factor.name, "text"});
  columns.insert(columns.end(),
                 {{of_whole_run ? "whole run" : "typical total", "seconds", "other"}, {"/ first", "ratio"}});
  Figure figure("table", "Every combination", "", columns, {true});
  figure.folded = true;
  for (std::size_t id = 0; id < times.size(); ++id) {
    std::vector<Value> row{id + 1};
    for (std::size_t each = 0; each < factors.size(); ++each)
      row.emplace_back(factors[each].values[values[id][each]]);
    row.insert(row.end(), {times[id], times[id].value / times[0].value});
    figure.add(row);
  }
  document.show(Section::platforms, figure);
  for (const auto& [factor, least, most, fastest, always_fastest, matters] : effects) {
    const std::string saving = format_percent(1 - 1 / most);
    const std::string least_saving = format_percent(1 - 1 / least);
    if (matters) {
      document.lead("--{} changes the decision: {} takes {} off {}{}.", factors[factor].name,
                    factors[factor].values[fastest],
                    !always_fastest          ? "up to " + saving
                    : saving == least_saving ? saving
                                             : least_saving + " to " + saving,
                    subject, always_fastest ? "" : ", but another is faster in some combinations");
    } else {
      document.lead("--{} does not change the decision: it takes at most {} off {}.", factors[factor].name,
                    saving, subject);
    }
  }
  return document;
}

Document scaling_document(const ScalingCurve& curve) {
  const ScalingPoint& first = curve.points.front();
  const ScalingPoint& last = curve.points.back();
  Document document{Topic::variants,
                    fmt::format("Scaling of {}{}", curve.trace, curve.simulated ? " (simulated)" : ""),
                    fmt::format("from {} to {}", first.ranks, count_of(last.ranks, "rank")), curve.trace};
  document.show(Section::scaling, scaling_figure(curve.trace, {{"", &curve}}));
  document.lead("{}", scaling_finding(curve));
  document.say("{}", efficiency_note);
  document.headlines = {
      {"Efficiency", formatted(last.efficiency.value, "share"), "on " + count_of(last.ranks, "rank")},
      {"Time", format_time(last.time.value), "on " + count_of(last.ranks, "rank")},
      {"Time", format_time(first.time.value), "on " + count_of(first.ranks, "rank")}};
  const auto good = std::ranges::find_if(
      curve.points, [](const ScalingPoint& point) { return point.efficiency.value < 0.5; });
  document.advice =
      good == curve.points.end() || good == curve.points.begin()
          ? fmt::format("Nothing: up to {}, these calls keep at least half of their efficiency.",
                        count_of(last.ranks, "rank"))
          : fmt::format(
                "Weigh the computing's gain before you go past {}: on {}, these calls are under half as "
                "efficient.",
                count_of(good[-1].ranks, "rank"), format_count(good->ranks));
  if (curve.simulated) document.add(Sentence::Role::caveat, "The times are simulated, not measured.");
  return document;
}

}  // namespace a2av::report
