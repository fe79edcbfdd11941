#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/series_text.hpp"

namespace a2av::page {
namespace {

constexpr std::size_t max_dates = 30;

std::string_view day_of(const Result& launch) {
  return std::string_view(launch.date).substr(0, launch.date.find(' '));
}

}  // namespace

bool has_trend(const Platform& platform) {
  return platform.launches.size() > 2 && std::ranges::any_of(platform.launches, [&](const Result& launch) {
           return day_of(launch) != day_of(platform.first());
         });
}

void add_trend(Page& page, const std::string& name, std::vector<Platform> points, double threshold) {
  std::erase_if(
      points, [](const Platform& point) { return !std::ranges::all_of(point.launches, &Result::complete); });
  for (const Trend& trend : trends_of(std::move(points), threshold)) {
    Figure figure{"rows",
                  "By date",
                  "Each result's typical total, with its 95% interval. One that stands out is marked.",
                  {{"date", "text", "label"},
                   {"total", "seconds", "value"},
                   {"95% low", "seconds", "low"},
                   {"95% high", "seconds", "high"},
                   {"stands out", "text", "verdict"},
                   {"result", "text"}},
                  true};
    figure.shares_axis = "Launches" + trend.trace;
    figure.keep("The newest", max_dates, trend.points.size(), "result");
    for (const TrendPoint& point : std::span(trend.points).last(std::min(trend.points.size(), max_dates))) {
      figure.add({point.date, point.figure.value, point.figure.low, point.figure.high,
                  point.stands_out() ? std::string(name_in(verdict_names, point.verdict)) : "", point.name});
    }
    Answer answer{Topic::trend,
                  name,
                  {fmt::format("{} was replayed {} times, up to {}.", trend.trace, trend.points.size(),
                               trend.points.back().date),
                   trend_conclusion(trend)}};
    answer.trace = trend.trace;
    answer.advice = !trend.newest_is_slower() ? "Nothing. Go on measuring."
                    : trend.hosts.size() < 3
                        ? "Ask the administrators what changed on that date."
                        : fmt::format("Look for a slow host: mpirun -np {} a2av-replay --links", trend.ranks);
    page.trend.push_back({.title = answer.about, .findings = {trend_conclusion(trend)}, .figures = {figure}});
    page.answers.push_back(std::move(answer));
  }
}

}  // namespace a2av::page
