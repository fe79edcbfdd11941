#include <utility>

#include "core/base/units.hpp"
#include "exchange/catalogue.hpp"
#include "report/answers/findings.hpp"
#include "report/answers/platform.hpp"

namespace a2av::report {
namespace {

/// The limit is then most of the time.
constexpr double share_at_the_limit = 0.75;

/// What is wrong, and what the experiment did about it.
std::pair<std::string, std::string> plain_words(const Experiment& experiment, const ConditionNames& names) {
  const auto& [cause, change] = std::tie(experiment.cause, experiment.change);
  if (cause == "placement") return {"where the ranks are placed", "With the placement " + change};
  if (cause == "imbalance") return {"uneven traffic", "With the same bytes spread evenly over the ranks"};
  if (cause == "datatypes") return {"scattered data, which MPI must pack", "With contiguous messages"};
  if (cause == "exchange") return {"the algorithm that MPI uses", "With the exchange " + change};
  if (cause == "slow host") return {"a slow link", "With " + change};
  if (cause == "links" || cause == "nodes") return {"what a node and its link can carry", "With " + change};
  if (cause == "latency") return {"the time that each message takes", "With " + change};
  if (cause == "computing") return {"uneven computing", "With " + change};
  if (cause == "arrival")
    return {"waiting for late ranks",
            names.arrival == "together" ? "If all ranks arrive together" : "With " + change};
  return {
      "buffers that are newly allocated, or out of the caches",
      names.buffers == "rewritten" ? "If they are kept, and filled just before each call" : "With " + change};
}

std::string saving_words(const Result& result, const Outcomes& outcomes, const Outcome& outcome) {
  if (outcomes.by_run)
    return fmt::format("the whole run is predicted to take {}, or {} less",
                       format_time(outcomes.run.value - outcome.saved), format_percent(outcome.of_run.value));
  return fmt::format("the calls {} {} less time{}", result.model() ? "are predicted to take" : "take",
                     format_percent(outcome.saving.value),
                     outcome.of_run.value > 0
                         ? fmt::format(". That is {} of the whole run", format_percent(outcome.of_run.value))
                         : "");
}

void add_causes(Document& document, const Result& result, const Outcomes& outcomes) {
  constexpr std::size_t most_named = 3;
  const auto named = first_of(outcomes.causes, std::clamp<std::size_t>(outcomes.tied, 2, most_named));
  const auto words_of = [&](const Outcome& each) {
    return plain_words(each.experiment, result.conditions[each.experiment.condition]);
  };
  if (outcomes.tied > 1) {
    std::vector<std::string> causes;
    for (const Outcome& each : named) causes.push_back(words_of(each).first);
    document.lead(
        "The main cause is {}. Their savings cannot be told apart, and the first is the cheapest to get.",
        join(causes, "; or "));
  }
  for (const Outcome& each : named) {
    const auto [cause, change] = words_of(each);
    document.lead(
        "{}{}, {}.",
        outcomes.tied > 1
            ? ""
            : fmt::format("{} is {}. ", &each == named.data() ? "The main cause" : "Another cause", cause),
        change, saving_words(result, outcomes, each));
  }
  document.advice = "To get that saving: " + named[0].experiment.how;
  document.headlines.push_back(
      {"Largest saving",
       format_percent((outcomes.by_run ? outcomes.changes[0].of_run : outcomes.changes[0].saving).value),
       outcomes.changes[0].experiment.change});
}

void add_no_cause(Document& document, const Result& result, const Outcomes& outcomes) {
  if (!outcomes.measured) {
    document.lead("No conclusion: time ran out before every change was measured once. Raise --max-time.");
  } else if (outcomes.open == 0) {
    document.lead("No change that the application can make clearly saves more than {}.",
                  outcomes.by_run          ? "1% of the whole run"
                  : outcomes.run.value > 0 ? "5% of the calls' time and 1% of the whole run"
                                           : "5%");
  } else {
    document.lead("No saving is clear yet, and {} may still have one. {}", count_of(outcomes.open, "change"),
                  result.model() ? "A platform file from `a2av calibrate` can narrow the ranges."
                                 : "Measure for longer.");
  }
  if (outcomes.measured && result.explanation->limit >= share_at_the_limit * outcomes.baseline.value)
    document.lead("The bytes already move about as fast as the {} can carry them.",
                  result.hosts.size() > 1 ? "nodes and their links" : "node");
  document.advice =
      !result.model() && outcomes.open > 0
          ? "Give it more time: " +
                replay_again(result, {"--explain", "--max-time", "10min"}, "explained-longer")
          : "See whether a setting of MPI helps: " + NextCommands{result.source.path, result.ranks}.tune();
}

void add_changes(Document& document, const Result& result, const Outcomes& outcomes) {
  Figure changes("rows", "What one change would save. The savings overlap, and do not add up",
                 fmt::format("As a share of the {} as it is, with {}s.",
                             format_time((outcomes.by_run ? outcomes.run : outcomes.baseline).value),
                             bounds_of(result).name()),
                 {{"change", "text", "label"},
                  {"saved", "seconds"},
                  {outcomes.by_run ? "of the run" : "saving", "share", "estimate"},
                  {"of the whole run", "share"},
                  {"verdict", "text", "verdict"},
                  {"but", "text"}},
                 bounds_of(result));
  changes.wide = true;
  Figure advice("table", "How to get a saving", "", {{"change", "text"}, {"how", "text"}});
  bool has_preload = false;
  const auto cause_of = [](const Outcome& each) { return each.experiment.cause; };
  for (const auto& [experiment, total, saved, of_calls, verdict, of_run] : outcomes.changes) {
    const Estimate& saving = outcomes.by_run ? of_run : of_calls;
    const std::string name = experiment.change.starts_with(experiment.cause)
                                 ? experiment.change
                                 : experiment.cause + ": " + experiment.change;
    // Such a limit says only that there were few samples.
    const bool is_open = saving.low < -1 && 1 - saving.low > vague_reach * (1 - saving.value);
    changes.add({name, saved, Estimate{saving.value, is_open ? unknown : saving.low, saving.high},
                 outcomes.by_run ? unknown : of_run.value, verdict,
                 experiment.plausible ? ""
                 : result.model()     ? "may slow the other traffic"
                                      : "lowers no load"});
    const auto listing = std::ranges::find(
        exchange::catalogue(), result.conditions[experiment.condition].exchange, &exchange::Listing::name);
    const bool is_preloaded = experiment.cause == "exchange" && listing != exchange::catalogue().end() &&
                              listing->can_be_preloaded();
    // One command tries all that can be preloaded.
    if (verdict == "saves" && std::ranges::count(outcomes.causes, experiment.cause, cause_of) > 0 &&
        !experiment.how.empty() && !(is_preloaded && std::exchange(has_preload, true)))
      advice.add({experiment.change, experiment.how});
  }
  document.show(Section::replay, changes);
  document.show(Section::replay, advice);
}

}  // namespace

void add_explanation(Document& document, const Platform& platform) {
  const Result& result = platform.first();
  const Outcomes& outcomes = *platform.outcomes;
  const Bounds bounds = bounds_of(result);
  document.topic = Topic::explanation;
  (outcomes.causes.empty() ? add_no_cause : add_causes)(document, result, outcomes);
  if (!outcomes.measured) return;
  if (!outcomes.by_run)
    document.say("{} as it is: {}.", bounds.predicted ? "Predicted" : "Spent",
                 with_interval(outcomes.baseline, bounds));
  add_changes(document, result, outcomes);

  const Estimate all = std::isnan(outcomes.transfer) ? outcomes.baseline : Estimate{outcomes.transfer};
  Figure parts("rows", "Parts of the traffic, each on its own", fmt::format("With {}s.", bounds.name()),
               {{"traffic", "text", "label"},
                {std::isnan(outcomes.transfer) ? "time" : "transfer", "seconds", "estimate"},
                {"of all", "share"}},
               bounds);
  parts.add({"all of it", all, 1});
  for (const Outcome& part : outcomes.parts)
    parts.add({part.experiment.change, part.total, 1 - part.saving.value});
  if (!outcomes.parts.empty()) document.show(Section::replay, parts);
  add_rates(document, result, platform.hosts);
  if (const double limit = result.explanation->limit; limit > 0 && all.value > 0)
    document.say("At those rates the busiest nodes need {}, so the transfer runs at {} of the limit.",
                 format_time(limit), format_percent(limit / all.value));
}

}  // namespace a2av::report
