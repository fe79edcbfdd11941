#include <algorithm>

#include "analysis/result_text.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"

namespace a2av {
namespace {

std::string percent_text(double share) { return std::isnan(share) ? "-" : format_percent(share); }

}  // namespace

std::string explanation_text(const Result& result) {
  const Outcomes outcomes = outcomes_of(result);
  std::string text = fmt::format(
      "As it is: {} (95% interval: {})\n\nOne change at a time. The savings overlap, and do not add up:\n",
      format_time(outcomes.baseline.value), interval_text(outcomes.baseline));
  TextTable changes({"", "<cause", "<change", "total", "saves", "95% interval", "<verdict"});
  std::string advice;
  std::size_t rank = 0;
  for (const auto& [experiment, total, saved, saving, verdict] : outcomes.changes) {
    changes.add({std::to_string(++rank), experiment.cause, printable(experiment.change),
                 format_time(total.value), percent_text(saving.value),
                 std::isnan(saving.low) ? "-" : percent_text(saving.low) + " to " + percent_text(saving.high),
                 verdict + (experiment.plausible ? "" : " (lowers no load)")});
    if (verdict == "saves") advice += fmt::format("  {:>2}  {}\n", rank, printable(experiment.how));
  }
  text += changes.text() +
          (advice.empty() ? "\nNo change clearly saves more than 5%.\n" : "\nTo get a saving:\n" + advice);

  TextTable parts({"<", "total", "95% interval", "of all"});
  for (const Outcome& part : outcomes.parts)
    parts.add({part.experiment.change, format_time(part.total.value), interval_text(part.total),
               percent_text(1 - part.saving.value)});
  text += "\nParts of the traffic, each on its own:\n" + parts.text() + "\n";
  for (const std::string& finding : rate_findings(result)) text += printable(finding) + "\n";
  return text;
}

}  // namespace a2av
