#include "generators/transforms/sweep.hpp"

#include <algorithm>

#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "core/base/machine.hpp"
#include "core/base/progress.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

std::vector<std::vector<double>> crossed(const std::vector<Axis>& axes) {
  std::vector<std::vector<double>> points{{}};
  for (const Axis& axis : axes) {
    if (points.size() * axis.values.size() > max_sweep_points)
      fail_usage("a sweep can have at most {}", count_of(max_sweep_points, "point"));
    std::vector<std::vector<double>> longer;
    for (const auto& point : points) {
      for (const double value : axis.values) longer.emplace_back(point).push_back(value);
    }
    points = std::move(longer);
  }
  return points;
}

/// From its first point. A point's cells go with its density, and with nothing else.
void check_size(const Trace& first, const Sweep& labels) {
  const auto density =
      static_cast<std::size_t>(std::ranges::find(labels.names, "density") - labels.names.begin());
  double cells = 0;
  for (const Pattern& pattern : first.patterns) cells += static_cast<double>(pattern.cells.size());
  double bytes = 0;
  for (const std::vector<double>& point : labels.points) {
    bytes +=
        static_cast<double>(first.calls.size() * sizeof(Call) + first.patterns.size() * sizeof(Pattern)) +
        cells * sizeof(Cell) * (density < point.size() ? point[density] / labels.points[0][density] : 1);
  }
  if (bytes > static_cast<double>(max_cells * sizeof(Cell)))
    fail("the sweep would have more cells than the limit of {}", format_count(max_cells));
  require_memory(1.5 * bytes, "the sweep");
}

Id requests_in(const Trace& trace) {
  Id count = 0;
  for (const Call& call : trace.calls)
    count = call.request == no_id ? count : std::max(count, call.request + 1);
  return count;
}

void append(Trace& whole, Trace part, Id point) {
  const auto patterns = static_cast<Id>(whole.patterns.size());
  const auto calls = static_cast<Id>(whole.calls.size());
  // A point at which an intercommunicator had to be given up needs communicators of its own.
  const auto communicators =
      static_cast<Id>(part.communicators == whole.communicators ? 0 : whole.communicators.size());
  if (communicators > 0)
    whole.communicators.insert(whole.communicators.end(), part.communicators.begin(),
                               part.communicators.end());
  for (Pattern& pattern : part.patterns) whole.patterns.emplace_back(std::move(pattern)).point = point;
  const Id requests = point * requests_in(part);
  for (Call call : part.calls) {
    call.pattern += patterns;
    call.communicator += communicators;
    if (call.request != no_id) call.request += requests;
    whole.calls.push_back(call);
  }
  for (const auto& [rank, events] : part.orders) {
    for (const Event event : events) whole.orders[rank].push_back({event.call + calls, event.completes});
  }
}

}  // namespace

Trace sweep(const std::vector<Axis>& axes, const std::function<Trace(const Point&)>& make) {
  Sweep labels{{}, crossed(axes)};
  for (const Axis& axis : axes) labels.names.push_back(axis.name);
  Trace whole;
  Progress progress;
  const std::int64_t quiet_until_ns = monotonic_ns() + 1'000'000'000;
  for (Id index = 0; index < labels.points.size(); ++index) {
    Point point;
    for (std::size_t i = 0; i < axes.size(); ++i) point[axes[i].name] = labels.points[index][i];
    Trace part = make(point);
    if (index > 0) {
      append(whole, std::move(part), index);
      if (monotonic_ns() > quiet_until_ns)
        progress.show(
            fmt::format("point {} of {}", format_count(index + 1), format_count(labels.points.size())));
      continue;
    }
    check_size(part, labels);
    whole = std::move(part);
  }
  whole.sweep = std::move(labels);
  return whole;
}

}  // namespace a2av
