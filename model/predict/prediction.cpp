#include "model/predict/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.hpp"

namespace a2av::model {
namespace {

/// As `Scenario::work` counts it.
constexpr double max_work_of_all_sets = 5e8;
constexpr double max_work_of_each_kind = 3e7;

/// Per parameter set.
using BatchCalls = std::vector<std::vector<SimulatedCall>>;

BatchCalls under_all_sets(const Scenario& scenario, const Batch& batch, const ParameterSets& platform) {
  const Library& library = platform.best.library;
  const Script script = scenario.script(batch, library);
  BatchCalls calls(1 + platform.alternatives.size());
  in_parallel(calls.size(), [&](std::size_t set) {
    const Parameters& own = set == 0 ? platform.best : platform.alternatives[set - 1];
    calls[set] = own.library == library ? Scenario::run(batch, script, own)
                                        : Scenario::run(batch, scenario.script(batch, own.library), own);
  });
  return calls;
}

/// `own` is of the best set. Another set changes it as it changes the call that stands for it.
CallTimes in_proportion(const CallTimes& own, const CallTimes& best, const CallTimes& other) {
  CallTimes times;
  for (const auto field : {&CallTimes::time, &CallTimes::mean, &CallTimes::wait, &CallTimes::transfer})
    times.*field = best.*field > 0 ? own.*field * (other.*field / best.*field) : own.*field;
  return times;
}

}  // namespace

ParameterSets affordable(ParameterSets platform, double work) {
  const auto sets = static_cast<std::size_t>(std::max(2.0, max_work_of_all_sets / std::max(work, 1.0)));
  platform.alternatives.resize(std::min(platform.alternatives.size(), sets));
  return platform;
}

ParameterSets with_unknown_sockets(ParameterSets platform) {
  constexpr double across_sockets = 1.5;
  for (const double factor : {1 / across_sockets, across_sockets})
    platform.alternatives.emplace_back(platform.best).on_node_rate *= factor;
  return platform;
}

Prediction predict(const Scenario& scenario, const ParameterSets& platform, bool each_kind) {
  const std::vector<Batch>& batches = scenario.batches();
  const Trace& trace = scenario.trace();
  const std::span<const CallKind> kinds = scenario.kinds();
  std::vector<BatchCalls> calls(batches.size());
  double work = 0;
  for (Id id = 0; id < batches.size(); ++id) {
    if (batches[id].like == id) calls[id] = under_all_sets(scenario, batches[id], platform);
    if (batches[id].like != id) work += scenario.work(batches[id], platform.best.library);
  }
  in_parallel(each_kind && work <= max_work_of_each_kind ? batches.size() : 0, [&](std::size_t id) {
    if (calls[id].empty())
      calls[id] = {
          Scenario::run(batches[id], scenario.script(batches[id], platform.best.library), platform.best)};
  });

  Prediction prediction{{1 + platform.alternatives.size(), std::vector<CallTimes>(kinds.size())}};
  prediction.simulated.resize(kinds.size());
  prediction.rank_times = prediction.rank_waits = std::vector<double>(trace.ranks);
  for (Id id = 0; id < batches.size(); ++id) {
    const BatchCalls& like = calls[batches[id].like];
    for (Id call = 0; call < batches[id].own; ++call) {
      const Id kind = batches[id].kinds[call];
      const SimulatedCall& own = (calls[id].empty() ? like : calls[id])[0][call];
      prediction.simulated[kind] = !calls[id].empty();
      for (std::size_t set = 0; set < like.size(); ++set)
        prediction.sets[set][kind] = in_proportion(own.times, like[0][call].times, like[set][call].times);
      const auto weight = static_cast<double>(kinds[kind].calls.size());
      for (Rank position = 0; const Rank rank : trace.group_of(trace.patterns[kinds[kind].pattern])) {
        prediction.rank_times[rank] += weight * own.durations[position];
        prediction.rank_waits[rank] += weight * own.waits[position++];
      }
    }
  }
  for (const std::vector<CallTimes>& set : prediction.sets) {
    const auto total = [&](double CallTimes::*field) {
      std::vector<double> seconds;
      for (const CallTimes& times : set) seconds.push_back(times.*field);
      return scenario.total(seconds);
    };
    prediction.totals.push_back(total(&CallTimes::time));
    prediction.transfers.push_back(total(&CallTimes::transfer));
  }
  return prediction;
}

}  // namespace a2av::model
