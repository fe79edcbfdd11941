#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/result_text.hpp"
#include "report/text/series_text.hpp"
#include "report/text/suite_text.hpp"

namespace a2av::page {
namespace {

std::string entry_title(const std::string& member, Rank ranks, const suite::Manifest& manifest) {
  return manifest.terms.ranks.size() == 1 ? member : fmt::format("{}, {}", member, count_of(ranks, "rank"));
}

/// The member that scales worst, in a sentence; or nothing.
std::string worst_scaling(const suite::SuiteResults& results) {
  std::string finding;
  double least = INFINITY;
  for (const suite::Member& member : results.record.manifest.members) {
    const ScalingCurve curve = results.curve_of(member.name);
    if (curve.points.size() < 2 || !(curve.points.back().efficiency.value < least)) continue;
    least = curve.points.back().efficiency.value;
    finding = fmt::format("{} scales worst. {}", member.name, scaling_finding(curve));
  }
  return finding;
}

Answer suite_answer(const suite::SuiteResults& results, const std::vector<std::string>& findings) {
  const suite::Manifest& manifest = results.record.manifest;
  Answer answer{Topic::variants,
                results.path,
                {fmt::format("This is one platform's run of the suite \"{}\", which has {}.", manifest.name,
                             count_of(manifest.members.size(), "member")),
                 "A score takes a second platform to compare with."}};
  answer.sentences.insert(answer.sentences.end(), findings.begin(), findings.end());
  answer.advice = fmt::format("Run the same suite on another platform, and report both: a2av report {} OTHER",
                              shell_line(std::vector{results.path}));
  return answer;
}

Answer score_answer(const std::string& baseline, const std::string& other, const suite::Manifest& sent,
                    const suite::Score& score, double threshold) {
  Answer answer{Topic::platforms,
                fmt::format("{} against {}", other, baseline),
                {score_sentence(baseline, other, score, threshold)}};
  if (!score.valid()) {
    answer.sentences.push_back(score.problems[0]);
    answer.advice =
        "Have the suite run again as it was sent. The summary below lists all that does not hold.";
    return answer;
  }
  const bool slower = score.speed.value.value < 1;
  const auto gap = [&](const auto& entry) {
    return slower ? 1 / entry.speed.value.value : entry.speed.value.value;
  };
  const auto [least, most] = std::ranges::minmax(score.entries, {}, gap);
  if (score.entries.size() > 1) {
    answer.sentences.push_back(
        fmt::format("That is over the suite's {}. {} gains most on {}, at {:.2f} times the speed, and least "
                    "on {}, at {:.2f}.",
                    count_of(sent.members.size(), "member"), slower ? baseline : other,
                    entry_title(most.member, most.ranks, sent), gap(most),
                    entry_title(least.member, least.ranks, sent), gap(least)));
  }
  answer.sentences.push_back(differences_sentence(score.differences));
  answer.advice = "Before you choose, look up the members that are most like your own jobs, under Platforms.";
  return answer;
}

}  // namespace

void add_suite(Page& page, const suite::SuiteResults& results) {
  const suite::Manifest& manifest = results.record.manifest;
  Figure times{"dots",
               "Time per member",
               "The typical total: the geometric mean of the launches, with its 95% interval.",
               {{"member", "text", "label"},
                {"time", "seconds", "value"},
                {"95% low", "seconds", "low"},
                {"95% high", "seconds", "high"},
                {"launches", "count"},
                {"bytes", "bytes"},
                {"weight", "number"}},
               true};
  times.shares_axis = times.title;
  std::size_t launches = 0;
  for (const suite::Entry& entry : results.entries) {
    if (entry.platform.launches.empty()) continue;
    const Estimate time = estimate_over_launches(entry.platform.totals());
    times.add({entry_title(entry.member, entry.ranks, manifest), time.value, time.low, time.high,
               entry.platform.launches.size(), bytes_moved(entry.platform.first()), entry.weight});
    launches += entry.platform.launches.size();
  }
  page.suite.push_back({.title = results.path, .subtitle = results.record.launcher, .figures = {times}});

  Block block{results.path, "Suite " + suite_title(manifest)};
  block.headlines = {{"Members", format_count(manifest.members.size()),
                      "at " + count_of(manifest.terms.ranks.size(), "rank count")},
                     {"Launches", format_count(launches),
                      fmt::format("of {}", format_count(results.launches() * results.entries.size()))}};
  if (!results.link_checks.empty()) {
    const Result& check = results.link_checks.back();
    block.subtitle += fmt::format(" · {} · {} · {}", check.library(), check.cpu, check.date);
    block.headlines.push_back(
        {"Ranks", format_count(check.ranks), "on " + count_of(check.hosts.size(), "host")});
    if (check.hosts.size() > 1)
      page.fabric.push_back({.title = results.path, .figures = {rates_figure(check)}});
  }
  if (std::string finding = worst_scaling(results); !finding.empty())
    block.findings.push_back(std::move(finding));
  for (const std::string& finding : suite_findings(results)) block.findings.push_back(finding);
  page.answers.push_back(suite_answer(results, block.findings));
  page.summary.push_back(std::move(block));
}

void add_suite_scaling(Page& page, std::span<const suite::SuiteResults> all) {
  Block block{"The suite's members", std::string(efficiency_note)};
  for (const suite::Member& member : all[0].record.manifest.members) {
    Figure figure = scaling_figure(member.name);
    for (const suite::SuiteResults& results : all) {
      if (const ScalingCurve curve = results.curve_of(member.name); curve.points.size() > 1)
        add_curve(figure, all.size() > 1 ? results.path : "", curve);
    }
    if (!figure.columns[0].numbers.empty()) block.figures.push_back(std::move(figure));
  }
  if (!block.figures.empty()) page.scaling.push_back(std::move(block));
}

void add_score(Page& page, const suite::SuiteResults& baseline, const suite::SuiteResults& other,
               double threshold) {
  const suite::Manifest sent = suite::suite_as_sent(baseline, nullptr);
  const suite::Score score = suite::score_of(sent, baseline, other, threshold);
  const std::string title = fmt::format("{} against {}", other.path, baseline.path);
  Figure figure{"dots",
                "Score per member",
                fmt::format("Time on {} ÷ time on {}, with 95% intervals. Above 1 is faster. Within the "
                            "band, {} either way, counts as the same.",
                            baseline.path, other.path, format_percent(threshold)),
                {{"member", "text", "label"},
                 {"score", "ratio", "value"},
                 {"95% low", "ratio", "low"},
                 {"95% high", "ratio", "high"},
                 {"verdict", "text", "verdict"},
                 {"baseline", "seconds"},
                 {"other", "seconds"},
                 {"weight", "share"}},
                true,
                threshold};
  for (const auto& [member, ranks, weight, baseline_s, other_s, speed] : score.entries) {
    figure.add({entry_title(member, ranks, sent), speed.value.value, speed.value.low, speed.value.high,
                std::isnan(other_s) ? "invalid" : std::string(name_in(verdict_names, speed.verdict)),
                baseline_s, other_s, weight});
  }
  const Estimate& speed = score.speed.value;
  figure.add({"all", speed.value, speed.low, speed.high, std::string(score.verdict()), unknown, unknown, 1});
  page.platforms.push_back(
      {.title = title,
       .figures = {figure, differences_figure(baseline.path, other.path, score.differences)}});

  Block block{title, "Score of suite " + suite_title(sent)};
  block.headlines = {
      {"Verdict", std::string(score.verdict()), "threshold " + format_percent(threshold)},
      {"Score", ratio_text(speed.value), score.valid() ? "95%: " + ratio_interval_text(speed) : ""}};
  block.findings = score.problems;
  block.findings.insert(block.findings.begin(), score_sentence(baseline.path, other.path, score, threshold));
  if (score.differences.empty()) block.findings.push_back(differences_sentence({}));
  block.warnings = score.warnings;
  std::erase_if(page.answers, [&](const Answer& answer) {
    return answer.about == baseline.path || answer.about == other.path;
  });
  Answer& answer = page.answers.emplace_back(score_answer(baseline.path, other.path, sent, score, threshold));
  for (const suite::SuiteResults* side : {&baseline, &other}) {
    for (const Result& check : side->link_checks) add_caveats(answer, check);
  }
  page.summary.push_back(std::move(block));
}

}  // namespace a2av::page
