#include "report/text/comparison_text.hpp"

#include <algorithm>

#include "base/text_table.hpp"
#include "base/units.hpp"
#include "report/text/result_text.hpp"

namespace a2av {
namespace {

constexpr std::size_t max_case_rows = 12;

std::string interval_of(const Estimate& ratio) {
  if (says_nothing(ratio)) return "unknown";
  return std::isnan(ratio.low) ? "-" : fmt::format("{:.3f} to {:.3f}", ratio.low, ratio.high);
}

std::vector<std::string> row_of(std::string name, std::string weight, const Ratio& ratio, bool judged) {
  return {std::move(name),
          std::move(weight),
          format_time(ratio.baseline),
          format_time(ratio.other),
          fmt::format("{:.3f}", ratio.ratio.value),
          interval_of(ratio.ratio),
          judged ? std::string(name_in(verdict_names, ratio.verdict)) : ""};
}

std::string name_of(const Platform& platform) {
  const Result& first = platform.first();
  if (first.application) return printable(platform.name) + " (the application)";
  if (!first.simulation.empty()) return printable(platform.name) + " (simulated)";
  const std::string label =
      platform.name.find(first.label) == std::string::npos && platform.launches.size() == 1
          ? first.label + ", "
          : "";
  return printable(
      fmt::format("{} ({}{})", platform.name, label, count_of(platform.launches.size(), "launch")));
}

std::string table_of(const Result& baseline, const Comparison& comparison) {
  TextTable table({"<", "weight", "baseline", "other", "ratio", "95% interval", "<verdict"});
  for (const auto& [name, weight, ratio] : named_ratios(baseline, comparison))
    table.add(name.starts_with("and ") ? std::vector{name}
                                       : row_of(name, weight, ratio, !comparison.agreement));
  return table.text();
}

}  // namespace

std::vector<NamedRatio> named_ratios(const Result& baseline, const Comparison& comparison) {
  std::vector<NamedRatio> rows;
  std::vector<CaseRatio> cases = baseline.sweep.names.empty() ? comparison.cases : std::vector<CaseRatio>();
  std::ranges::stable_sort(cases, std::greater(), [&](const CaseRatio& each) {
    return static_cast<double>(baseline.cases[each.baseline_case].weight) * each.ratio.baseline;
  });
  for (const CaseRatio& each : std::span(cases).first(std::min(cases.size(), max_case_rows)))
    rows.push_back({case_title(baseline, each.baseline_case),
                    format_count(baseline.cases[each.baseline_case].weight), each.ratio});
  if (cases.size() > max_case_rows)
    rows.push_back({fmt::format("and {} more", cases.size() - max_case_rows), "", {}});
  for (const TotalRatio& total : comparison.totals) rows.push_back({"total " + total.name, "", total.ratio});
  if (comparison.totals.empty() || !baseline.sweep.names.empty())
    rows.push_back({"total", "", comparison.total});
  return rows;
}

std::string comparison_text(const Comparisons& all) {
  std::string text;
  for (std::size_t i = 0; i < all.others.size(); ++i) {
    const Comparison& comparison = all.comparisons[i];
    if (i > 0) text += "\n";
    if (const auto& ratio = comparison.agreement) {
      text += fmt::format(
          "The replay is {} of the application: replay / application is {:.3f} (95% interval: {}).\n\n",
          distance_text(ratio->value), ratio->value, interval_of(*ratio));
    }
    text += fmt::format("Baseline: {}\nOther:    {}\nCompared: {} per call, matched by {}\n\n",
                        name_of(all.baseline), name_of(all.others[i]),
                        comparison.of_transfer ? "transfer" : "time", name_in(match_names, comparison.match));
    text += table_of(all.baseline.first(), comparison) + "\n";
    if (!comparison.agreement) {
      text +=
          fmt::format("Verdict: {}. The ratio other / baseline is {:.3f} (95% interval: {}; threshold {}).\n",
                      name_in(verdict_names, comparison.total.verdict), comparison.total.ratio.value,
                      interval_of(comparison.total.ratio), format_percent(all.threshold));
    }
    if (const Ratio& spent = comparison.spent; std::isfinite(spent.ratio.value)) {
      text += fmt::format(
          "Spent, slow calls included: {} against the baseline's {}, or {:.3f} (95% interval: {}).\n",
          format_time(spent.other), format_time(spent.baseline), spent.ratio.value, interval_of(spent.ratio));
    }
    if (comparison.of_transfer && std::isfinite(comparison.wait.ratio.value)) {
      text += fmt::format("Wait: {} against the baseline's {}.\n", format_time(comparison.wait.other),
                          format_time(comparison.wait.baseline));
    }
    if (comparison.differences.empty()) continue;
    TextTable differences({"<", "<baseline", "<other"});
    for (const Difference& difference : comparison.differences)
      differences.add({difference.what, difference.baseline, difference.other});
    text += "\nWhat else differs:\n" + differences.text();
  }
  return text;
}

}  // namespace a2av
