#include "analysis/explain/outcomes.hpp"

#include <algorithm>

#include "analysis/explain/causes.hpp"
#include "analysis/statistics/estimates.hpp"
#include "analysis/statistics/verdict.hpp"

namespace a2av {
namespace {

Estimate ratio_of(const Experiment& experiment, std::span<const Result> launches) {
  return pooled(launches, [&](const Result& launch) {
    const std::vector<Experiment>& own = launch.explanation->experiments;
    const auto same = std::ranges::find(own, experiment.condition, &Experiment::condition);
    if (same != own.end() && same->ratio) return *same->ratio;
    const std::vector<Estimate> totals = condition_totals(launch);
    return ratio_of_estimates(totals[experiment.against], totals[experiment.condition]);
  });
}

const char* verdict_word(const Experiment& experiment, const Estimate& ratio, double threshold) {
  const Verdict verdict = verdict_of(ratio, threshold);
  return verdict == Verdict::faster && experiment.plausible ? "saves"
         : verdict == Verdict::same                         ? "no change"
         : verdict == Verdict::slower                       ? "costs"
                                                            : "unclear";
}

Estimate saving_of(const Estimate& ratio) { return {1 - ratio.value, 1 - ratio.high, 1 - ratio.low}; }

/// Where only the calls were changed, the run is taken to gain what they gain.
void set_against_run(Outcome& outcome, const Outcomes& outcomes) {
  const double share = std::min(1.0, outcomes.baseline.value / outcomes.run.value);
  const auto& ratio = outcome.experiment.run_ratio;
  outcome.of_run =
      ratio ? saving_of(*ratio)
            : Estimate{share * outcome.saving.value, share * outcome.saving.low, share * outcome.saving.high};
  if (!ratio) return;
  outcome.saved = outcome.of_run.value * outcomes.run.value;
  outcome.verdict = verdict_word(outcome.experiment, *ratio, least_saving_of_run);
}

/// `scale` is what the condition that it is set beside spent, as a share of the first.
Outcome outcome_of(const Experiment& experiment, Estimate ratio, const Estimate& total, double scale,
                   double baseline) {
  for (double* end : {&ratio.value, &ratio.low, &ratio.high}) *end = 1 - (1 - *end) * scale;
  return {experiment, total, (1 - ratio.value) * baseline, saving_of(ratio),
          verdict_word(experiment, ratio, least_saving)};
}

/// A program has new data for each call, so it cannot send the same buffers again unchanged.
bool can_be_followed(const Experiment& experiment, std::span<const ConditionNames> conditions) {
  return experiment.cause != "buffers" || conditions[experiment.condition].buffers != "reused";
}

/// On some networks, thousands of messages at once take many times as long, and a model cannot know which.
void prefer_a_window(std::vector<Outcome>& changes) {
  const auto window = std::ranges::find_if(changes, [](const Outcome& each) {
    return each.verdict == "saves" && each.experiment.change.starts_with("window-");
  });
  const auto risky = std::find_if(changes.begin(), window, [](const Outcome& each) {
    return std::ranges::count(std::array{"sparse", "ialltoallv", "ompi-linear"}, each.experiment.change) > 0;
  });
  if (window != changes.end() && risky != window && risky->saving.value - window->saving.value < least_saving)
    std::rotate(risky, window, window + 1);
}

void name_causes(Outcomes& outcomes, std::span<const ConditionNames> conditions) {
  const auto cause_of = [](const Outcome& each) { return std::string_view(each.experiment.cause); };
  for (const Outcome& each : outcomes.changes) {
    outcomes.measured = outcomes.measured || !std::isnan(each.saving.value);
    if (each.of_run.high < least_saving_of_run) continue;
    if (each.verdict == "unclear" && each.experiment.plausible &&
        (outcomes.by_run || !(each.saving.high < 2 * least_saving)))
      ++outcomes.open;
    if (each.verdict == "saves" && cause_of(each) != two_changes &&
        !(each.of_run.value < least_saving_of_run) && can_be_followed(each.experiment, conditions) &&
        std::ranges::count(outcomes.causes, cause_of(each), cause_of) == 0)
      outcomes.causes.push_back(each);
  }
  outcomes.tied = bring_ties_forward(
      outcomes.causes, [&](const Outcome& each) { return outcomes.by_run ? each.of_run : each.saving; },
      cause_of);
}

}  // namespace

bool is_decided(const Estimate& ratio) {
  const double reach = (ratio.high - ratio.low) / 2 / std::max(1.0, ratio.value);
  // A change whose true saving is the threshold itself never gets a verdict.
  return reach <=
         (verdict_of(ratio, least_saving) == Verdict::inconclusive ? least_saving / 5 : least_saving / 2);
}

Outcomes outcomes_of(std::span<const Result> launches) {
  const std::vector<Estimate> totals = pooled_each(launches, condition_totals);
  const std::vector<Experiment>& experiments = launches[0].explanation->experiments;
  const Estimate spent = pooled(launches, [](const Result& launch) { return spent_under(launch, 0).time; });
  const double transfer =
      pooled(launches, [](const Result& launch) { return Estimate{spent_under(launch, 0).transfer}; }).value;
  Outcomes outcomes{std::isnan(spent.value) ? totals[0] : spent, transfer};
  if (std::ranges::all_of(launches,
                          [](const Result& each) { return each.whole_run && !each.whole_run->runs.empty(); }))
    outcomes.run = pooled(launches, [](const Result& launch) { return launch.whole_run->runs[0].seconds; });
  for (const Experiment& experiment : experiments) {
    outcomes.by_run = outcomes.by_run || (experiment.run_ratio && outcomes.run.value > 0);
    const auto against = std::ranges::find(experiments, experiment.against, &Experiment::condition);
    const Estimate ratio = ratio_of(experiment, launches);
    Outcome outcome = outcome_of(experiment, ratio, totals[experiment.condition],
                                 against == experiments.end() ? 1 : ratio_of(*against, launches).value,
                                 outcomes.baseline.value);
    if (outcomes.run.value > 0) set_against_run(outcome, outcomes);
    if (experiment.ratio && experiment.cause.empty())
      outcome.total = {ratio.value * transfer, ratio.low * transfer, ratio.high * transfer};
    (experiment.cause.empty() ? outcomes.parts : outcomes.changes).push_back(std::move(outcome));
  }
  std::ranges::stable_sort(outcomes.changes, std::greater(), [](const Outcome& outcome) {
    return std::pair(outcome.verdict == "saves", std::isnan(outcome.saved) ? -INFINITY : outcome.saved);
  });
  if (launches[0].model() != nullptr) prefer_a_window(outcomes.changes);
  name_causes(outcomes, launches[0].conditions);
  return outcomes;
}

}  // namespace a2av
