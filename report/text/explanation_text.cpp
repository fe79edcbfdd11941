#include <algorithm>
#include <utility>

#include "analysis/explain/outcomes.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "exchange/catalogue.hpp"
#include "report/text/rates_text.hpp"
#include "report/text/result_text.hpp"

namespace a2av {
namespace {

/// The limit is then most of the time.
constexpr double share_at_the_limit = 0.75;

std::string percent_text(double share) { return std::isnan(share) ? "-" : format_percent(share); }

/// A saving cannot pass 100%, so an interval that is wider than that says nothing, unless it is all cost.
std::string saving_interval(const Estimate& saving) {
  if (std::isnan(saving.low)) return "-";
  if (saving.high - saving.low > 2 * std::max(0.5, -saving.high)) return "unknown";
  return percent_text(saving.low) + " to " + percent_text(saving.high);
}

/// What is wrong, and what the experiment did about it.
std::pair<std::string, std::string> plain_words(const Experiment& experiment) {
  const auto& [cause, change] = std::tie(experiment.cause, experiment.change);
  if (cause == "placement") return {"where the ranks are placed", "With the placement " + change};
  if (cause == "imbalance") return {"uneven traffic", "With the same bytes spread evenly over the ranks"};
  if (cause == "datatypes") return {"scattered data, which MPI must pack", "With contiguous messages"};
  if (cause == "exchange") return {"the algorithm that MPI uses", "With the exchange " + change};
  if (cause == "slow host") return {"a slow link", "With " + change};
  if (cause == "links" || cause == "nodes") return {"what a node and its link can carry", "With " + change};
  if (cause == "arrival")
    return {"waiting for late ranks",
            change == "arrivals together" ? "If all ranks arrive together" : "With " + change};
  return {"memory, not the network: the buffers are newly allocated, or out of the caches",
          change == "buffers rewritten" ? "If they are kept, and filled just before each call"
          : change == "buffers reused"  ? "If the same buffers are sent again unchanged"
                                        : "With " + change};
}

std::string no_saving_text(const Outcomes& outcomes, bool simulated) {
  if (!outcomes.measured())
    return "No conclusion: time ran out before every change was measured once. Raise --max-time.";
  const auto open =
      static_cast<std::uint64_t>(std::ranges::count_if(outcomes.changes, [](const Outcome& outcome) {
        return outcome.verdict == "unclear" && outcome.experiment.plausible &&
               !(outcome.saving.high < 2 * least_saving);
      }));
  if (open == 0) return "No change clearly saves more than 5%.";
  return fmt::format(
      "No saving is clear yet, and {} may still have one. {}", count_of(open, "change"),
      simulated ? "A platform file from `a2av calibrate` can narrow the ranges." : "Measure for longer.");
}

bool is_preloaded(const Experiment& experiment) {
  return experiment.cause == "exchange" &&
         std::ranges::any_of(exchange::catalogue(), [&](const exchange::Listing& row) {
           return row.name == experiment.change && row.can_be_preloaded();
         });
}

}  // namespace

std::vector<std::string> rate_findings(const Result& result) {
  const Explanation& explanation = *result.explanation;
  std::vector<std::string> findings = usual_rate_findings(result);
  const Outcomes outcomes = outcomes_of(result);
  if (const double total = std::isnan(outcomes.transfer) ? outcomes.baseline.value : outcomes.transfer;
      explanation.limit > 0 && total > 0) {
    findings.push_back(
        fmt::format("At those rates the busiest nodes need {}, so the transfer runs at {} of the limit.",
                    format_time(explanation.limit), format_percent(explanation.limit / total)));
  }
  for (const std::string& finding : slow_host_findings(result)) findings.push_back(finding);
  return findings;
}

Causes causes_of(const Result& result) {
  Outcomes outcomes = outcomes_of(result);
  // Few applications can send the same data again, so that is named only if nothing less will do.
  if (std::ranges::any_of(outcomes.changes, [](const Outcome& each) {
        return each.experiment.change == "buffers rewritten" && each.verdict == "saves";
      }))
    std::erase_if(outcomes.changes,
                  [](const Outcome& each) { return each.experiment.change == "buffers reused"; });
  Causes causes;
  std::vector<std::string> named;
  for (const Outcome& outcome : outcomes.changes) {
    const Experiment& experiment = outcome.experiment;
    if (outcome.verdict != "saves" || experiment.cause == two_changes ||
        std::ranges::count(named, experiment.cause) > 0)
      continue;
    const auto [cause, change] = plain_words(experiment);
    causes.sentences.push_back(fmt::format("{} is {}. {}, the calls {} {} less time.",
                                           named.empty() ? "The main cause" : "Another cause", cause, change,
                                           result.simulation.empty() ? "take" : "are predicted to take",
                                           format_percent(outcome.saving.value)));
    if (named.empty()) causes.how = experiment.how;
    named.push_back(experiment.cause);
    if (named.size() == 2) break;
  }
  if (!named.empty()) return causes;
  causes.sentences.push_back(no_saving_text(outcomes, !result.simulation.empty()));
  if (outcomes.measured() && result.explanation->limit >= share_at_the_limit * outcomes.baseline.value)
    causes.sentences.push_back(fmt::format("The bytes already move about as fast as the {} can carry them.",
                                           result.hosts.size() > 1 ? "nodes and their links" : "node"));
  return causes;
}

std::string explanation_text(const Result& result) {
  const Outcomes outcomes = outcomes_of(result);
  std::string text;
  for (const std::string& sentence : causes_of(result).sentences) text += printable(sentence) + "\n";
  if (!outcomes.measured()) return text;
  text += fmt::format(
      "\n{} as it is: {} ({}: {})\n{}\nOne change at a time. The savings overlap, and do not add "
      "up:\n",
      result.simulation.empty() ? "Spent" : "Predicted", format_time(outcomes.baseline.value),
      interval_name(result), interval_text(outcomes.baseline), drawn_text(result));
  TextTable changes({"", "<cause", "<change", result.simulation.empty() ? "spent" : "predicted", "saves",
                     interval_name(result), "<verdict"});
  std::string advice;
  std::size_t rank = 0;
  bool has_preload = false;
  for (const auto& [experiment, total, saved, saving, verdict] : outcomes.changes) {
    changes.add({std::to_string(++rank), experiment.cause, printable(experiment.change),
                 format_time(outcomes.baseline.value - saved), percent_text(saving.value),
                 saving_interval(saving),
                 verdict + (experiment.plausible        ? ""
                            : result.simulation.empty() ? " (lowers no load)"
                                                        : " (may slow the other traffic)")});
    if (verdict != "saves" || experiment.cause == two_changes) continue;
    // One command tries all those.
    if (is_preloaded(experiment) && std::exchange(has_preload, true)) continue;
    advice += fmt::format("  {:>2}  {}\n", rank, printable(experiment.how));
  }
  text += changes.text() + (advice.empty() ? "" : "\nTo get a saving:\n" + advice);

  TextTable parts({"<", "transfer", interval_name(result), "of all transfer"});
  for (const Outcome& part : outcomes.parts)
    parts.add({part.experiment.change, format_time(part.total.value), interval_text(part.total),
               percent_text(1 - part.saving.value)});
  text += "\nParts of the traffic, each on its own:\n" + parts.text() + "\n";
  for (const std::string& finding : rate_findings(result)) text += printable(finding) + "\n";
  return text;
}

}  // namespace a2av
