#include "report/text/comparison_text.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "report/text/result_text.hpp"
#include "report/text/series_text.hpp"
#include "report/text/whole_job_text.hpp"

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
    table.add(std::isnan(ratio.baseline) ? std::vector{name}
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
  for (const auto& [side, condition] : comparison.chosen)
    text += printable(fmt::format("Of {}, this is {}.", side,
                                  condition.empty() ? "the calls as they are" : condition)) +
            "\n";
  if (!comparison.unlike.empty())
    text += fmt::format("It is not like for like: {}.\n", join(comparison.unlike, "; "));
  if (const Ratio& spent = comparison.spent; std::isfinite(spent.ratio.value)) {
    text += fmt::format("Spent: {} against the baseline's {}, or {:.3f} (95% interval: {}).\n",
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
  const auto& [baseline, other, comparison, job, of_calls] = pair;
  if (!of_calls) return whole_job_text(*job, baseline, other);
  std::string text;
  const Ratio& total = comparison.total;
  if (comparison.agreement) {
    text = agreement_text(comparison, (other.first().application ? baseline : other).first()) + "\n\n";
  } else if (comparison.unlike.empty()) {
    text = printable(speed_sentence(baseline.name, other.name, 1 / total.ratio.value, total.verdict,
                                    all.threshold)) +
           "\n";
    if (total.verdict == Verdict::inconclusive &&
        (baseline.first().simulation + other.first().simulation).empty()) {
      text += other.first().application
                  ? "One run a side cannot show that. `a2av run --confirm` compares several.\n"
              : comparison.of_single_launches ? more_launches_text(other.first()) + "\n"
                                              : "More launches would tell.\n";
    }
    text += "\n";
  }
  text += fmt::format("Baseline: {}\nOther:    {}\n", name_of(baseline), name_of(other));
  if (on_one_curve(all.curves, baseline, other)) {
    text += fmt::format("No verdict, since it is not like for like: {}.\n", join(comparison.unlike, "; "));
  } else {
    text += fmt::format("Compared: {} per call, matched by {}\n\n{}\n{}",
                        comparison.of_transfer ? "transfer" : "time", name_in(match_names, comparison.match),
                        table_of(baseline.first(), comparison), verdict_text(comparison, all.threshold));
  }
  if (job) text = whole_job_text(*job, baseline, other) + "\nThe replayed patterns alone:\n" + text;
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
      return fmt::format("It is not clear whether {} and {} differ by more than {}.", other, baseline,
                         format_percent(threshold));
  }
}

std::string listed(std::vector<std::string> names) {
  constexpr std::size_t most = 8;
  if (const std::size_t count = names.size(); count > most) {
    names.resize(most - 1);
    names.push_back(fmt::format("{} more", count - names.size()));
  }
  return names.size() < 2 ? join(names, "")
                          : join(std::span(names).first(names.size() - 1), ", ") + " and " + names.back();
}

std::vector<std::string> ranking_sentences(std::span<const Ranked> ranking) {
  std::vector<std::string> tied;
  for (const Ranked& each : ranking) {
    if (each.is_tied) tied.push_back(each.name);
  }
  const auto beside_baseline = [](const Ranked& each) {
    return fmt::format("takes {:.2f} times as long as the baseline (95% interval: {:.2f} to {:.2f}).",
                       each.ratio.value, each.ratio.low, each.ratio.high);
  };
  const auto baseline = std::ranges::find(ranking, 0U, &Ranked::index);
  std::vector<std::string> sentences{
      tied.size() == 1
          ? fmt::format("The fastest of the {} is {}.", ranking.size(), tied[0])
          : fmt::format("Of the {}, the first place is a tie between {}: none of them is clearly faster "
                        "than {}.",
                        ranking.size(), listed(tied), tied.size() == 2 ? "the other" : "all the others")};
  if (baseline != ranking.begin())
    sentences.push_back(
        fmt::format("The baseline, {}, comes in place {}.", baseline->name, baseline - ranking.begin() + 1));
  if (ranking.front().index != 0)
    sentences.push_back(fmt::format("{} {}", ranking.front().name, beside_baseline(ranking.front())));
  if (const Ranked& last = ranking.back(); last.index != 0 && !last.is_tied)
    sentences.push_back(fmt::format("The slowest is {}, which {}", last.name, beside_baseline(last)));
  return sentences;
}

std::string ranking_text(std::span<const Ranked> ranking) {
  if (ranking.empty()) return {};
  TextTable table({"<", "time / baseline", "95% interval", "<verdict"});
  for (const Ranked& each : ranking)
    table.add({printable(each.name), ratio_text(each.ratio.value),
               each.index == 0 ? "" : ratio_interval_text(each.ratio),
               each.index == 0 ? "baseline" : std::string(name_in(verdict_names, each.verdict))});
  return printable(join(ranking_sentences(ranking), "\n"), "\n") + "\n\n" + table.text();
}

std::vector<std::string> same_work(const Result& result) {
  std::vector<std::string> work{result.trace_name};
  const std::vector<std::string_view> given = words(result.command);
  const auto path = std::ranges::find(given, result.trace_name,
                                      [](std::string_view word) { return file_name(std::string(word)); });
  if (path != given.end()) work[0] = *path;
  if (const auto& source = result.source) {
    if (source->ranks != result.ranks) work.emplace_back("--rescale");
    if (source->ranks != result.ranks && source->keep_shares) work.emplace_back("--keep-shares");
    if (source->scale_bytes != 1)
      work.insert(work.end(), {"--scale-bytes", fmt::format("{:g}", source->scale_bytes)});
    return work;
  }
  // An older result has them only in its command.
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i] == "--rescale" || given[i] == "--keep-shares" || given[i].starts_with("--scale-bytes") ||
        (i > 0 && given[i - 1] == "--scale-bytes"))
      work.emplace_back(given[i]);
  }
  return work;
}

std::string more_launches_text(const Result& result) {
  return fmt::format(
      "For a verdict, make several launches on each side: a2av replay {} -o FOLDER -- mpirun -np {}",
      printable(shell_line(same_work(result))), result.ranks);
}

std::string agreement_word(const Agreement& agreement) {
  if (!agreement.on_platform_of_capture) return "another platform";
  return agreement.verdict == Verdict::same           ? "they agree"
         : agreement.verdict == Verdict::inconclusive ? "too noisy to tell"
                                                      : "they differ";
}

std::string agreement_text(const Comparison& comparison, const Result& replay) {
  const auto& [ratio, on_platform_of_capture, verdict] = *comparison.agreement;
  const std::string text =
      fmt::format("{} {} {} times as long as the application did ({}: {}).",
                  comparison.of_transfer ? "Without the waiting, the" : "The",
                  replay.simulation.empty() ? "replay takes" : "model takes", format_ratio(ratio.value),
                  interval_name(replay), ratio_interval_text(ratio));
  if (!on_platform_of_capture)
    return text + " It is not on the platform of the capture, so they need not agree.";
  if (verdict == Verdict::inconclusive) return text + " That is too noisy to tell whether they agree.";
  return text +
         fmt::format(
             verdict == Verdict::same
                 ? fmt::runtime(" They agree to within {:.0f}%.")
                 : fmt::runtime(
                       " They differ by over {:.0f}%, so the transport or the caches are not the capture's."),
             100 * agreement_threshold);
}

std::string beside_application_text(const Result& application, const Platform& replay) try {
  const Comparison comparison = compare({"", {application}}, replay, Match::content, usual_threshold);
  return comparison.agreement && std::isfinite(comparison.agreement->ratio.value)
             ? agreement_text(comparison, replay.first()) + "\n"
             : "";
} catch (const Error&) {
  return {};  // time ran out before anything was measured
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
  if (!all.ranking.empty()) parts.push_back(ranking_text(all.ranking));
  for (const ScalingCurve& curve : all.curves) parts.push_back(scaling_text(curve));
  for (const ComparedPair& pair : all.pairs) parts.push_back(pair_text(pair, all));
  return join(parts, "\n");
}

}  // namespace a2av
