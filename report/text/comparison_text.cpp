#include "report/text/comparison_text.hpp"

#include <algorithm>

#include "base/text_table.hpp"
#include "base/units.hpp"
#include "report/text/result_text.hpp"
#include "report/text/series_text.hpp"

namespace a2av {
namespace {

std::vector<std::string> row_of(std::string name, std::string weight, const Ratio& ratio, bool judged) {
  return {std::move(name),
          std::move(weight),
          format_time(ratio.baseline),
          format_time(ratio.other),
          fmt::format("{:.3f}", ratio.ratio.value),
          ratio_interval_text(ratio.ratio),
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

std::string verdict_text(const Comparison& comparison, double threshold) {
  std::string text;
  if (!comparison.agreement) {
    text =
        fmt::format("Verdict: {}. The ratio other / baseline is {:.3f} (95% interval: {}; threshold {}).\n",
                    name_in(verdict_names, comparison.total.verdict), comparison.total.ratio.value,
                    ratio_interval_text(comparison.total.ratio), format_percent(threshold));
  }
  if (!comparison.unlike.empty())
    text += fmt::format("It is not like for like: {}.\n", join(comparison.unlike, "; "));
  if (const Ratio& spent = comparison.spent; std::isfinite(spent.ratio.value)) {
    text += fmt::format(
        "Spent, slow calls included: {} against the baseline's {}, or {:.3f} (95% interval: {}).\n",
        format_time(spent.other), format_time(spent.baseline), spent.ratio.value,
        ratio_interval_text(spent.ratio));
  }
  if (comparison.of_transfer && std::isfinite(comparison.wait.ratio.value)) {
    text += fmt::format("Wait: {} against the baseline's {}.\n", format_time(comparison.wait.other),
                        format_time(comparison.wait.baseline));
  }
  return text;
}

std::string pair_text(const ComparedPair& pair, const Comparisons& all) {
  const auto& [baseline, other, comparison] = pair;
  std::string text;
  if (const auto& ratio = comparison.agreement) {
    text = fmt::format(
        "The replay is {} of the application: replay / application is {:.3f} (95% interval: {}).\n\n",
        distance_text(ratio->value), ratio->value, ratio_interval_text(*ratio));
  }
  text += fmt::format("Baseline: {}\nOther:    {}\n", name_of(baseline), name_of(other));
  if (on_one_curve(all.curves, baseline, other)) {
    text += fmt::format("No verdict, since it is not like for like: {}.\n", join(comparison.unlike, "; "));
  } else {
    text += fmt::format("Compared: {} per call, matched by {}\n\n{}\n{}",
                        comparison.of_transfer ? "transfer" : "time", name_in(match_names, comparison.match),
                        table_of(baseline.first(), comparison), verdict_text(comparison, all.threshold));
  }
  return text + differences_text(comparison.differences);
}

}  // namespace

std::vector<NamedRatio> named_ratios(const Result& baseline, const Comparison& comparison) {
  std::vector<NamedRatio> rows;
  std::vector<CaseRatio> cases = baseline.sweep.names.empty() ? comparison.cases : std::vector<CaseRatio>();
  std::ranges::stable_sort(cases, std::greater(), [&](const CaseRatio& each) {
    return static_cast<double>(baseline.cases[each.baseline_case].weight) * each.ratio.baseline;
  });
  for (const CaseRatio& each : std::span(cases).first(std::min(cases.size(), max_compared_cases)))
    rows.push_back({case_title(baseline, each.baseline_case),
                    format_count(baseline.cases[each.baseline_case].weight), each.ratio});
  if (cases.size() > max_compared_cases)
    rows.push_back({fmt::format("and {} more", cases.size() - max_compared_cases), "", {}});
  for (const TotalRatio& total : comparison.totals) rows.push_back({"total " + total.name, "", total.ratio});
  if (comparison.totals.empty() || !baseline.sweep.names.empty())
    rows.push_back({"total", "", comparison.total});
  return rows;
}

std::string speed_sentence(const std::string& baseline, const std::string& other, double speed,
                           Verdict verdict, double threshold) {
  switch (verdict) {
    case Verdict::faster: return fmt::format("{} is {:.2f} times as fast as {}.", other, speed, baseline);
    case Verdict::slower: return fmt::format("{} is {:.2f} times as fast as {}.", baseline, 1 / speed, other);
    case Verdict::same:
      return fmt::format("{} and {} are as fast as each other, to within {}.", other, baseline,
                         format_percent(threshold));
    default:
      return fmt::format(
          "It is not clear whether {} and {} differ by more than {}. More launches would tell.", other,
          baseline, format_percent(threshold));
  }
}

std::string differences_text(std::span<const Difference> differences) {
  if (differences.empty()) return {};
  TextTable table({"<", "<baseline", "<other"});
  for (const Difference& difference : differences)
    table.add({difference.what, difference.baseline, difference.other});
  return "\nWhat else differs:\n" + table.text();
}

std::string comparison_text(const Comparisons& all) {
  std::vector<std::string> parts;
  for (const ScalingCurve& curve : all.curves) parts.push_back(scaling_text(curve));
  for (const ComparedPair& pair : all.pairs) parts.push_back(pair_text(pair, all));
  return join(parts, "\n");
}

}  // namespace a2av
