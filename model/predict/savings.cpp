#include "model/predict/savings.hpp"

#include <algorithm>

#include "analysis/profile/cost.hpp"
#include "experiments/evened.hpp"
#include "experiments/flags.hpp"
#include "experiments/traffic_part.hpp"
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

}  // namespace

std::optional<PredictedSavings> savings_of(const Trace& trace) {
  if (!obstacle_to_fit(trace).empty() || is_sliver(cost_of(trace))) return std::nullopt;
  const std::array inputs{input_from(trace, "")};
  const Scenario& recorded = inputs[0]->runs[0].scenario;
  if (recorded.least_work({}) > max_quick_work || !has_times_to_fit(*inputs[0])) return std::nullopt;
  Calibration calibration = calibrate(inputs);
  PlatformModel& platform = calibration.platform;
  const auto sets = static_cast<std::size_t>(max_work_for_ranges / recorded.least_work({}));
  platform.alternatives.resize(std::min(platform.alternatives.size(), sets));

  const Prediction as_it_is = predict(recorded, platform);
  const auto saving = [&](const Trace& calls, const Setting& setting, const PlatformModel& on) {
    const Estimate ratio = ratio_range(predict(Scenario(calls, recorded.kinds(), setting), on).totals,
                                       as_it_is.totals, platform);
    return Estimate{1 - ratio.value, 1 - ratio.high, 1 - ratio.low};
  };
  const Setting usual = recorded_setting(trace, inputs[0]->wiring);
  const Library& library = platform.best.library;
  PredictedSavings savings{library_text(library), calibration.mpi.empty()};

  Setting changed = usual;
  changed.exchange = parse_exchange("sparse");
  savings.all_at_once = saving(trace, changed, platform);
  changed = usual;
  changed.page_faults = false;
  if (!trace.timings.page_faults.empty()) savings.page_faults = saving(trace, changed, platform);
  if (has_imbalance(trace))
    savings.balance =
        saving(with_part(trace, TrafficPart::balanced, usual.host_of_rank, {}), usual, platform);
  if (trace.hosts.size() > 1) {
    PlatformModel without = platform;
    make_network_free(without.best);
    std::ranges::for_each(without.alternatives, make_network_free);
    savings.network = saving(trace, usual, without);
  }
  return savings;
}

}  // namespace a2av::model
