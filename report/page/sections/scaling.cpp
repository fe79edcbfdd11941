#include "core/base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/series_text.hpp"

namespace a2av::page {

Figure scaling_figure(const std::string& name, Bounds bounds) {
  return {"curves",
          name + ": time against ranks",
          fmt::format("The typical total, with {}s.", bounds.name()),
          {{"ranks", "count", "label"},
           {"platform", "text", "group"},
           {"time", "seconds", "value"},
           bounds.low("seconds"),
           bounds.high("seconds"),
           {"efficiency", "share"},
           {"hosts", "count"},
           {"bytes", "bytes"}}};
}

void add_curve(Figure& figure, const std::string& name, const ScalingCurve& curve) {
  for (const ScalingPoint& point : curve.points)
    figure.add({point.ranks, name, point.time.value, point.time.low, point.time.high, point.efficiency.value,
                point.hosts, point.bytes});
}

void add_scaling(Page& page, const ScalingCurve& curve) {
  const ScalingPoint& first = curve.points.front();
  const ScalingPoint& last = curve.points.back();
  const std::string title =
      fmt::format("Scaling of {}{}", curve.trace, curve.simulated ? " (simulated)" : "");
  const std::string span = fmt::format("From {} to {}", first.ranks, count_of(last.ranks, "rank"));
  const Bounds bounds{curve.simulated};
  Figure times = scaling_figure(curve.trace, bounds);
  add_curve(times, "", curve);
  Figure efficiency{"rows",
                    "Efficiency by rank count",
                    fmt::format("{} With {}s.", efficiency_note, bounds.name()),
                    {{"ranks", "text", "label"},
                     {"efficiency", "share", "value"},
                     bounds.low("share"),
                     bounds.high("share")}};
  for (const ScalingPoint& point : curve.points)
    efficiency.add(
        {count_of(point.ranks, "rank"), point.efficiency.value, point.efficiency.low, point.efficiency.high});
  page.answers.push_back({Topic::variants,
                          title,
                          {scaling_finding(curve), std::string(efficiency_note)},
                          "Under Scaling, look for the rank count from which the time no longer falls.",
                          curve.trace});
  page.scaling.push_back({.title = title, .subtitle = span, .figures = {times, efficiency}});
  page.summary.push_back({title,
                          span,
                          {{"Efficiency", efficiency_text(last), "on " + count_of(last.ranks, "rank")},
                           {"Time", format_time(last.time.value), "on " + count_of(last.ranks, "rank")},
                           {"Time", format_time(first.time.value), "on " + count_of(first.ranks, "rank")}},
                          {scaling_finding(curve)}});
}

}  // namespace a2av::page
