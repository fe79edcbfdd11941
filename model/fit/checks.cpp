#include "model/fit/checks.hpp"

#include <cmath>
#include <tuple>

#include "analysis/statistics/ranges.hpp"
#include "core/base/parallel.hpp"
#include "model/fit/table_calls.hpp"

namespace a2av::model {

FittedInput set_beside(const FitInput& input, const Parameters& parameters) {
  const Scenario& scenario = input.runs[0].scenario;
  const std::vector<ObservedCall>& observed = input.runs[0].kinds;
  const std::vector<Batch>& batches = scenario.batches();
  std::vector<std::vector<SimulatedCall>> calls(batches.size());
  in_parallel(batches.size(), [&](std::size_t id) {
    if (batches[id].like == id)
      calls[id] = Scenario::run(
          batches[id], scenario.script(batches[id], input.library.value_or(parameters.library)), parameters);
  });
  std::vector<double> measured(observed.size());
  std::vector<double> predicted(observed.size());
  for (const Batch& batch : batches) {
    for (Id call = 0; call < batch.own; ++call) {
      if (const Id kind = batch.kinds[call]; !std::isnan(observed[kind].times.time)) {
        measured[kind] = observed[kind].times.time;
        predicted[kind] = calls[batch.like][call].times.time;
      }
    }
  }
  return {input.name, scenario.total(measured), scenario.total(predicted)};
}

std::vector<Check> checks_of(const FitSources& sources, const ParameterSets& platform) {
  const auto range = [&](Rank nodes, const auto& seconds_under) {
    std::vector figures{seconds_under(platform.best)};
    for (const Parameters& alternative : platform.alternatives) figures.push_back(seconds_under(alternative));
    return range_of(figures, platform.error_on(nodes));
  };
  std::vector<Check> checks;
  for (const auto& input : sources.inputs) {
    const Rank nodes = input->wiring.hosts;
    const Rank ranks = input->runs[0].scenario.trace().ranks;
    checks.push_back(
        {input->name,
         {"total", "", "", nodes, (ranks - 1) / nodes + 1, 0, set_beside(*input, platform.best).measured},
         range(nodes, [&](const Parameters& each) { return set_beside(*input, each).predicted; })});
  }
  for (const TableCall& call : calls_of(sources.tables, platform.best.library)) {
    Check& check = checks.emplace_back(Check{call.table->name, *call.row, {}, call.obstacle});
    if (call.obstacle.empty())
      check.predicted = range(call.row->nodes, [&](const Parameters& each) { return call.seconds(each); });
  }
  return checks;
}

CheckSummaries summaries_of(std::span<const Check> checks) {
  const auto summary = [](std::span<const Check* const> alike) {
    CheckSummary made{alike[0], alike.size()};
    std::vector<double> ratios;
    for (const Check* check : alike) {
      made.held += check->holds() ? 1 : 0;
      ratios.push_back(check->predicted.value / check->row.seconds);
    }
    if (alike[0]->obstacle.empty())
      made.ratio = {median(ratios), std::ranges::min(ratios), std::ranges::max(ratios)};
    return made;
  };
  using Key = std::tuple<std::string, std::string, std::string, std::string, Rank, Rank>;
  std::map<Key, std::vector<const Check*>> groups;
  std::vector<const Check*> predicted;
  std::vector<double> factors;
  for (const Check& check : checks) {
    const TimesRow& row = check.row;
    const bool ran = check.obstacle.empty();
    groups[{check.obstacle, check.input, row.function, row.algorithm, ran ? row.ranks_per_node : 0,
            ran ? row.nodes : 0}]
        .push_back(&check);
    if (!ran) continue;
    predicted.push_back(&check);
    factors.push_back(std::exp(std::abs(std::log(check.predicted.value / row.seconds))));
  }
  CheckSummaries all{{}, predicted.empty() ? CheckSummary() : summary(predicted), median(std::move(factors))};
  for (const auto& [key, alike] : groups) all.groups.push_back(summary(alike));
  return all;
}

}  // namespace a2av::model
