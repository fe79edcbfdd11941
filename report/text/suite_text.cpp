#include "report/text/suite_text.hpp"

#include <algorithm>

#include "analysis/hosts/rates.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/platform_text.hpp"
#include "report/text/rates_text.hpp"
#include "report/text/result_text.hpp"
#include "report/text/series_text.hpp"

namespace a2av {
namespace {

std::string members_text(const suite::SuiteResults& results) {
  const bool scales = results.record.manifest.requirements.ranks.size() > 1;
  TextTable table({"<member", "weight", "ranks", "launches", "bytes", "time", "95% interval", "efficiency"});
  for (const suite::Entry& entry : results.entries) {
    std::vector<std::string> row{entry.member, fmt::format("{:g}", entry.weight), format_count(entry.ranks),
                                 format_count(entry.platform.launches.size())};
    for (const ScalingPoint& point : results.curve_of(entry.member).points) {
      if (point.name == entry.platform.name)
        row.insert(row.end(), {format_bytes(point.bytes), format_time(point.time.value),
                               interval_text(point.time), scales ? efficiency_text(point) : ""});
    }
    table.add(row);
  }
  return table.text() + (scales ? fmt::format("{}\n", efficiency_note) : "");
}

std::string side_text(const Scores& scores, const ScoredSide& side) {
  const suite::Score& score = side.score;
  std::string text =
      fmt::format("Baseline: {}\nOther:    {}\n\n", printable(scores.baseline), printable(side.path));
  TextTable table({"<member", "ranks", "weight", "baseline", "other", "score", "95% interval", "<verdict"});
  for (const auto& [member, ranks, weight, baseline_s, other_s, speed] : score.entries) {
    table.add({member, format_count(ranks), format_percent(weight), format_time(baseline_s),
               format_time(other_s), ratio_text(speed.value.value), ratio_interval_text(speed.value),
               std::isnan(other_s) ? "invalid" : std::string(name_in(verdict_names, speed.verdict))});
  }
  text += table.text() + "\n";
  if (score.valid()) {
    text += fmt::format("Score: {} (95% interval: {}). Verdict: {}.\n", ratio_text(score.speed.value.value),
                        ratio_interval_text(score.speed.value), score.verdict());
  }
  text += printable(score_sentence(scores.baseline, side.path, score, scores.threshold)) + "\n";
  for (const std::string& problem : score.problems) text += "  - " + printable(problem) + "\n";
  return text + differences_text(score.differences);
}

}  // namespace

std::string suite_title(const suite::Manifest& manifest) {
  return fmt::format("{}, version {}", manifest.name, manifest.version);
}

std::vector<std::string> suite_findings(const suite::SuiteResults& results) {
  std::vector<std::string> findings;
  std::uint64_t missing = 0;
  for (const suite::Entry& entry : results.entries) {
    missing +=
        results.launches() - std::min<std::uint64_t>(results.launches(), entry.platform.launches.size());
    for (const std::string& error : entry.unreadable)
      findings.push_back(fmt::format("A launch is left out: {}.", error));
  }
  if (missing > 0) {
    findings.push_back(fmt::format("It lacks {} of its {}, so it cannot be scored yet.",
                                   format_count(missing),
                                   count_of(results.launches() * results.entries.size(), "launch")));
  }
  if (std::ranges::any_of(results.link_checks, &Result::oversubscribed))
    findings.emplace_back("Ranks outnumbered cores, so the times are mostly the scheduler's.");
  // The largest launch has the most hosts.
  if (!results.link_checks.empty() && results.link_checks.back().hosts.size() > 2) {
    for (const std::string& finding : link_check_findings(results.link_checks.back()))
      findings.push_back(finding);
  }
  return findings;
}

std::string suite_text(const suite::SuiteResults& results) {
  const suite::Manifest& manifest = results.record.manifest;
  std::string text =
      fmt::format("{}: suite {}, with {}\n", printable(results.path), printable(suite_title(manifest)),
                  count_of(manifest.members.size(), "member"));
  if (!results.link_checks.empty()) text += result_facts_text(results.link_checks.back());
  text += "\n" + members_text(results);
  for (const std::string& finding : suite_findings(results)) text += printable(finding) + "\n";
  return text;
}

std::string score_sentence(const std::string& baseline, const std::string& other, const suite::Score& score,
                           double threshold) {
  return score.valid()
             ? speed_sentence(baseline, other, score.speed.value.value, score.speed.verdict, threshold)
             : "There is no score, because the suite was not run as it was sent:";
}

std::string scores_text(const Scores& scores) {
  std::vector<std::string> parts{
      fmt::format("Suite {}. A score is baseline time / other time, so above 1 is faster.\n",
                  printable(suite_title(scores.sent)))};
  if (!scores.ranking.empty()) parts.insert(parts.begin(), ranking_text(scores.ranking));
  for (const ScoredSide& side : scores.sides) parts.push_back(side_text(scores, side));
  parts.emplace_back(
      "Each side was checked against the suite. That catches mistakes, and is no proof against a forger.\n");
  return join(parts, "\n");
}

}  // namespace a2av
