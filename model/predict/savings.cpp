#include "model/predict/savings.hpp"

#include <algorithm>

#include "analysis/experiments/evened.hpp"
#include "analysis/experiments/flags.hpp"
#include "analysis/experiments/traffic_part.hpp"
#include "analysis/profile/cost.hpp"
#include "core/trace/traffic.hpp"
#include "model/fit/calibration.hpp"
#include "model/predict/prediction.hpp"

namespace a2av::model {
namespace {

constexpr double max_quick_work = 3e6;
/// Of all the alternatives together.
constexpr double max_work_for_ranges = 6e6;

/// No placement can do better.
void make_network_free(Parameters& parameters) {
  constexpr double limitless = 1e18;
  parameters.link_rate = limitless;
  parameters.off_node_latency = std::min(parameters.off_node_latency, parameters.on_node_latency);
  parameters.off_node_rate = std::max(parameters.off_node_rate, parameters.on_node_rate);
}

FittedView view_of(const ObservedRun& run, const Scenario& all_at_once, const Prediction& prediction,
                   const ParameterSets& platform) {
  const auto& [scenario, observed] = run;
  const std::span<const CallKind> kinds = scenario.kinds();
  std::vector<double> measured;
  std::vector<double> costs;
  for (Id kind = 0; kind < kinds.size(); ++kind) {
    measured.push_back(std::fmax(observed[kind].times.time, 0));
    costs.push_back(measured.back() * static_cast<double>(kinds[kind].calls.size()));
  }
  FittedView view;
  std::vector<double> totals;
  for (const std::vector<CallTimes>& set : prediction.sets) {
    std::vector<double> seconds;
    for (Id kind = 0; kind < kinds.size(); ++kind) seconds.push_back(measured[kind] > 0 ? set[kind].time : 0);
    totals.push_back(scenario.total(seconds));
  }
  view.total = {scenario.total(measured), range_of(totals, platform.error)};
  // A pattern that is made in several forms is shown by the costliest.
  view.patterns.resize(scenario.trace().patterns.size());
  std::vector<double> shown(view.patterns.size());
  for (Id kind = 0; kind < kinds.size(); ++kind) {
    if (costs[kind] <= shown[kinds[kind].pattern]) continue;
    shown[kinds[kind].pattern] = costs[kind];
    std::vector<double> seconds;
    for (const std::vector<CallTimes>& set : prediction.sets) seconds.push_back(set[kind].time);
    view.patterns[kinds[kind].pattern] = {measured[kind], range_of(seconds, platform.error)};
  }
  const auto costliest = static_cast<Id>(std::ranges::max_element(costs) - costs.begin());
  view.as_it_is = picture_of(scenario, costliest, platform.best);
  view.all_at_once = picture_of(all_at_once, costliest, platform.best);
  return view;
}

}  // namespace

std::optional<PredictedSavings> savings_of(const Trace& trace, FittedView* view) {
  if (!obstacle_to_fit(trace).empty() || is_sliver(cost_of(trace)) || !device_of(trace).empty())
    return std::nullopt;
  const FitSources sources = sources_from(trace);
  const auto& inputs = sources.inputs;
  const Scenario& recorded = inputs[0]->runs[0].scenario;
  if (recorded.least_work({}, false) > max_quick_work || !has_times_to_fit(*inputs[0])) return std::nullopt;
  Calibration calibration = calibrate(sources);
  ParameterSets& platform = calibration.platform;
  const auto sets = static_cast<std::size_t>(max_work_for_ranges / recorded.least_work({}));
  platform.alternatives.resize(std::min(platform.alternatives.size(), sets));

  const Prediction as_it_is = predict(recorded, platform);
  const auto saving = [&](const Trace& calls, const Setting& setting, const ParameterSets& on) {
    const Estimate ratio = ratio_range(predict(Scenario(calls, recorded.kinds(), setting), on).totals,
                                       as_it_is.totals, platform.error);
    return Estimate{1 - ratio.value, 1 - ratio.high, 1 - ratio.low};
  };
  const Setting usual = recorded_setting(trace, inputs[0]->wiring);
  const Library& library = platform.best.library;
  PredictedSavings savings{library_text(library), calibration.mpi.empty()};

  Setting changed = usual;
  // On some networks, thousands of messages at once take many times as long.
  changed.exchange = parse_exchange(most_partners(trace) > 32 ? "window-32" : "sparse");
  savings.all_at_once = saving(trace, changed, platform);
  if (view != nullptr)
    *view = view_of(inputs[0]->runs[0], Scenario(trace, recorded.kinds(), changed), as_it_is, platform);
  changed = usual;
  changed.page_faults = false;
  if (!trace.timings.page_faults.empty()) savings.page_faults = saving(trace, changed, platform);
  if (has_imbalance(trace))
    savings.balance =
        saving(with_part(trace, TrafficPart::balanced, usual.host_of_rank, {}), usual, platform);
  if (trace.hosts.size() > 1) {
    ParameterSets without = platform;
    make_network_free(without.best);
    std::ranges::for_each(without.alternatives, make_network_free);
    savings.network = saving(trace, usual, without);
  }
  return savings;
}

}  // namespace a2av::model
