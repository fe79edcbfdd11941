#include <algorithm>

#include "analysis/explain/outcomes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"
#include "report/text/rates_text.hpp"
#include "report/text/result_text.hpp"

namespace a2av {
namespace {

std::string percent_text(double share) { return std::isnan(share) ? "-" : format_percent(share); }

/// A saving cannot pass 100%, so an interval that is wider than that says nothing, unless it is all cost.
std::string saving_interval(const Estimate& saving) {
  if (std::isnan(saving.low)) return "-";
  if (saving.high - saving.low > 2 * std::max(0.5, -saving.high)) return "unknown";
  return percent_text(saving.low) + " to " + percent_text(saving.high);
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

std::string no_saving_text(const Outcomes& outcomes) {
  if (!outcomes.measured())
    return "No conclusion: time ran out before every change was measured once. Raise --max-time.";
  const auto open =
      static_cast<std::uint64_t>(std::ranges::count_if(outcomes.changes, [](const Outcome& outcome) {
        return outcome.verdict == "unclear" && outcome.experiment.plausible &&
               !(outcome.saving.high < 2 * least_saving);
      }));
  if (open == 0) return "No change clearly saves more than 5%.";
  return fmt::format("No saving is clear yet, and {} may still have one. Measure for longer.",
                     count_of(open, "change"));
}

std::string explanation_text(const Result& result) {
  const Outcomes outcomes = outcomes_of(result);
  if (!outcomes.measured()) return no_saving_text(outcomes) + "\n";
  std::string text = fmt::format(
      "{} as it is: {} ({}: {})\n{}\nOne change at a time. The savings overlap, and do not add "
      "up:\n",
      result.simulation.empty() ? "Spent" : "Predicted", format_time(outcomes.baseline.value),
      interval_name(result), interval_text(outcomes.baseline), drawn_text(result));
  TextTable changes({"", "<cause", "<change", result.simulation.empty() ? "spent" : "predicted", "saves",
                     interval_name(result), "<verdict"});
  std::string advice;
  std::size_t rank = 0;
  for (const auto& [experiment, total, saved, saving, verdict] : outcomes.changes) {
    changes.add({std::to_string(++rank), experiment.cause, printable(experiment.change),
                 format_time(outcomes.baseline.value - saved), percent_text(saving.value),
                 saving_interval(saving), verdict + (experiment.plausible ? "" : " (lowers no load)")});
    if (verdict == "saves" && experiment.cause != two_changes)
      advice += fmt::format("  {:>2}  {}\n", rank, printable(experiment.how));
  }
  text += changes.text() +
          (advice.empty() ? "\n" + no_saving_text(outcomes) + "\n" : "\nTo get a saving:\n" + advice);

  TextTable parts({"<", "transfer", interval_name(result), "of all transfer"});
  for (const Outcome& part : outcomes.parts)
    parts.add({part.experiment.change, format_time(part.total.value), interval_text(part.total),
               percent_text(1 - part.saving.value)});
  text += "\nParts of the traffic, each on its own:\n" + parts.text() + "\n";
  for (const std::string& finding : rate_findings(result)) text += printable(finding) + "\n";
  return text;
}

}  // namespace a2av
