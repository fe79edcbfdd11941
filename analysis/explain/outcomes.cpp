#include "analysis/explain/outcomes.hpp"

#include <algorithm>

#include "analysis/statistics/estimates.hpp"
#include "analysis/statistics/verdict.hpp"

namespace a2av {
namespace {

Estimate ratio_of(const Experiment& experiment, std::span<const Estimate> totals) {
  return experiment.ratio.value_or(
      ratio_of_estimates(totals[experiment.against], totals[experiment.condition]));
}

/// `scale` is what the condition that it is set beside spent, as a share of the first.
Outcome outcome_of(const Experiment& experiment, std::span<const Estimate> totals, double scale,
                   double baseline) {
  Estimate ratio = ratio_of(experiment, totals);
  for (double* end : {&ratio.value, &ratio.low, &ratio.high}) *end = 1 - (1 - *end) * scale;
  const Verdict verdict = verdict_of(ratio, least_saving);
  const char* word = verdict == Verdict::same     ? "no change"
                     : verdict == Verdict::slower ? "costs"
                                                  : "unclear";
  return {experiment,
          totals[experiment.condition],
          (1 - ratio.value) * baseline,
          {1 - ratio.value, 1 - ratio.high, 1 - ratio.low},
          verdict == Verdict::faster && experiment.plausible ? "saves" : word};
}

}  // namespace

bool is_decided(const Estimate& ratio) {
  const double reach = (ratio.high - ratio.low) / 2 / std::max(1.0, ratio.value);
  // A change whose true saving is the threshold itself never gets a verdict.
  return reach <=
         (verdict_of(ratio, least_saving) == Verdict::inconclusive ? least_saving / 5 : least_saving / 2);
}

bool Outcomes::measured() const {
  return std::ranges::any_of(changes,
                             [](const Outcome& outcome) { return !std::isnan(outcome.saving.value); });
}

Outcomes outcomes_of(const Result& result) {
  const std::vector<Estimate> totals = condition_totals(result);
  const std::vector<Experiment>& experiments = result.explanation->experiments;
  const Spent spent = spent_under(result, 0);
  Outcomes outcomes{std::isnan(spent.time.value) ? totals[0] : spent.time, spent.transfer, {}, {}};
  for (const Experiment& experiment : experiments) {
    const auto against = std::ranges::find(experiments, experiment.against, &Experiment::condition);
    Outcome outcome =
        outcome_of(experiment, totals, against == experiments.end() ? 1 : ratio_of(*against, totals).value,
                   outcomes.baseline.value);
    if (const auto& ratio = experiment.ratio; ratio && experiment.cause.empty())
      outcome.total = {ratio->value * spent.transfer, ratio->low * spent.transfer,
                       ratio->high * spent.transfer};
    (experiment.cause.empty() ? outcomes.parts : outcomes.changes).push_back(std::move(outcome));
  }
  std::ranges::stable_sort(outcomes.changes, std::greater(), [](const Outcome& outcome) {
    return std::pair(outcome.verdict == "saves", std::isnan(outcome.saved) ? -INFINITY : outcome.saved);
  });
  return outcomes;
}

}  // namespace a2av
