#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "generators/families/families.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/result_text.hpp"
#include "report/text/series_text.hpp"
#include "report/text/suite_text.hpp"

namespace a2av::page {
namespace {

std::string entry_title(const std::string& member, Rank ranks, const suite::Manifest& manifest) {
  return manifest.requirements.ranks.size() == 1 ? member
                                                 : fmt::format("{}, {}", member, count_of(ranks, "rank"));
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

constexpr std::string_view resume_advice =
    "Give the same `a2av suite run` command again. It makes only the missing launches.";

bool is_unfinished(const suite::SuiteResults& results) {
  return std::ranges::any_of(results.entries, [&](const suite::Entry& entry) {
    return entry.platform.launches.size() < results.launches();
  });
}

Figure members_figure(const suite::Manifest& manifest) {
  Figure figure{"table",
                "What the members are",
                "A member is one workload of the suite. Its weight is how much it counts in a score.",
                {{"member", "text"}, {"weight", "number"}, {"traffic", "text"}},
                true};
  for (const suite::Member& member : manifest.members) {
    std::string traffic =
        fmt::format("An application's own calls, from {}, rescaled to the ranks", member.trace);
    if (const auto& synthetic = member.synthetic) {
      const auto family = std::ranges::find(families(), synthetic->family, &Family::name);
      traffic = fmt::format("Generated: {}; messages of up to {} on average",
                            family == families().end() ? synthetic->family : family->description,
                            format_bytes(static_cast<double>(synthetic->message_bytes)));
    }
    figure.add({member.name, member.weight, traffic});
  }
  return figure;
}

Answer suite_answer(const suite::SuiteResults& results, const std::string& path, const Figure& times,
                    const std::vector<std::string>& findings) {
  const suite::Manifest& manifest = results.record.manifest;
  Answer answer{Topic::variants,
                results.path,
                {fmt::format("This is one platform's run of the suite \"{}\", whose members are {}.",
                             manifest.name, count_of(manifest.members.size(), "workload"))}};
  if (const std::vector<double> seconds = times.lengths(); !seconds.empty()) {
    const auto longest = static_cast<std::size_t>(std::ranges::max_element(seconds) - seconds.begin());
    answer.sentences.push_back(
        fmt::format("The longest is {}, with {}. A score needs a second platform to compare with.",
                    times.texts("label")[longest], format_time(seconds[longest])));
  }
  answer.sentences.insert(answer.sentences.end(), findings.begin(), findings.end());
  answer.advice =
      is_unfinished(results)
          ? std::string(resume_advice)
          : fmt::format("Run the same suite on another platform, and report both: a2av report {} OTHER",
                        shell_line(std::vector{path}));
  return answer;
}

/// Of a score whose verdict is faster or slower.
std::string members_sentence(const std::string& winner, const suite::Manifest& sent,
                             const suite::Score& score) {
  const Verdict verdict = score.speed.verdict;
  const auto gap = [&](const auto& entry) {
    return entry.speed.verdict != verdict ? 0
           : verdict == Verdict::slower   ? 1 / entry.speed.value.value
                                          : entry.speed.value.value;
  };
  const auto wins = std::ranges::count_if(score.entries, [&](const auto& entry) { return gap(entry) > 0; });
  const auto losses = std::ranges::count_if(score.entries, [&](const auto& entry) {
    return entry.speed.verdict == (verdict == Verdict::slower ? Verdict::faster : Verdict::slower);
  });
  const auto& widest = *std::ranges::max_element(score.entries, {}, gap);
  return fmt::format("Of the suite's {}, {} is clearly faster in {} and clearly slower in {}.{}",
                     count_of(score.entries.size(), "measurement"), winner, wins, losses,
                     wins == 0 ? ""
                               : fmt::format(" The gap is widest in {}, at {:.2f} times.",
                                             entry_title(widest.member, widest.ranks, sent), gap(widest)));
}

Answer score_answer(const suite::SuiteResults& baseline, const suite::SuiteResults& other,
                    const suite::Manifest& sent, const suite::Score& score, double threshold) {
  Answer answer{Topic::platforms, fmt::format("{} against {}", other.path, baseline.path)};
  if (!score.valid()) {
    answer.sentences = {"There is no score, because the two did not both run the whole suite alike.",
                        score.problems[0]};
    answer.advice = is_unfinished(baseline) || is_unfinished(other)
                        ? resume_advice
                        : "Run those parts again. The summary below lists all that does not hold.";
    return answer;
  }
  const Verdict verdict = score.speed.verdict;
  answer.sentences = {speed_answer(baseline.path, other.path, score.speed.value, verdict, threshold)};
  if (verdict == Verdict::faster || verdict == Verdict::slower) {
    answer.sentences.push_back(
        members_sentence(verdict == Verdict::faster ? other.path : baseline.path, sent, score));
    answer.advice =
        "Before you choose, look up the workloads that are most like your own jobs. They are the members "
        "under Platforms.";
  } else if (verdict == Verdict::inconclusive) {
    answer.advice = "Run the suite again on both, with more --launches. The finished ones are kept.";
  } else {
    answer.advice = "For this suite, choose between them on other grounds.";
  }
  answer.sentences.push_back(differences_sentence(score.differences));
  for (const suite::SuiteResults* side : {&baseline, &other}) add_caveats(answer, *side);
  return answer;
}

}  // namespace

void add_caveats(Answer& answer, const suite::SuiteResults& results) {
  for (const Result& check : results.link_checks) add_caveats(answer, check);
  const std::string rescaled =
      "Applications' traces are rescaled to the ranks, which may change their traffic.";
  if (std::ranges::count(answer.sentences, rescaled) == 0 &&
      std::ranges::any_of(results.record.manifest.members,
                          [](const suite::Member& each) { return !each.synthetic; }))
    answer.sentences.push_back(rescaled);
}

void add_link_caveat(Answer& answer, std::span<const suite::SuiteResults> all) {
  std::vector<std::string> others;
  std::string usual;
  for (const suite::SuiteResults& each : all) {
    if (all[0].link_checks.empty() || each.link_checks.empty()) continue;
    if (const auto links = link_difference(all[0].link_checks.back(), each.link_checks.back())) {
      usual = links->baseline;
      others.push_back(fmt::format("{} on {}", links->other, each.path));
    }
  }
  if (!others.empty())
    answer.sentences.push_back(
        fmt::format("Their links differ: {} on {}, against {}.", usual, all[0].path, listed(others)));
}

void add_suite(Page& page, const suite::SuiteResults& results, const std::string& path) {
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
  if (page.suite.size() == 1) page.suite[0].figures.push_back(members_figure(manifest));

  Block block{results.path, "Suite " + suite_title(manifest)};
  block.headlines = {{"Members", format_count(manifest.members.size()),
                      "at " + count_of(manifest.requirements.ranks.size(), "rank count")},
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
  page.answers.push_back(suite_answer(results, path, times, block.findings));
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
                "Ratio per member",
                fmt::format("Time on {} ÷ time on {}, with 95% intervals. Above 1 is slower. Within the "
                            "band, {} either way, counts as the same.",
                            other.path, baseline.path, format_percent(threshold)),
                {{"member", "text", "label"},
                 {"ratio", "ratio", "value"},
                 {"95% low", "ratio", "low"},
                 {"95% high", "ratio", "high"},
                 {"verdict", "text", "verdict"},
                 {"baseline", "seconds"},
                 {"other", "seconds"},
                 {"weight", "share"},
                 {"score", "ratio"}},
                true,
                threshold};
  for (const auto& [member, ranks, weight, baseline_s, other_s, speed] : score.entries) {
    const Estimate ratio = inverse(speed.value);
    figure.add({entry_title(member, ranks, sent), ratio.value, ratio.low, ratio.high,
                std::isnan(other_s) ? "invalid" : std::string(name_in(verdict_names, speed.verdict)),
                baseline_s, other_s, weight, speed.value.value});
  }
  const Estimate& speed = score.speed.value;
  const Estimate ratio = inverse(speed);
  figure.add({"all", ratio.value, ratio.low, ratio.high, std::string(score.verdict()), unknown, unknown, 1,
              speed.value});
  page.platforms.push_back(
      {.title = title,
       .figures = {figure, differences_figure(baseline.path, other.path, score.differences)}});

  Block block{title, "Score of suite " + suite_title(sent)};
  block.headlines = {
      {"Verdict", std::string(score.verdict()),
       fmt::format("of {}; threshold {}", other.path, format_percent(threshold))},
      {"Score", ratio_text(speed.value), score.valid() ? "95%: " + ratio_interval_text(speed) : ""}};
  block.findings = score.problems;
  block.findings.insert(block.findings.begin(), score_sentence(baseline.path, other.path, score, threshold));
  if (score.differences.empty()) block.findings.push_back(differences_sentence({}));
  block.warnings = score.warnings;
  std::erase_if(page.answers, [&](const Answer& answer) {
    return answer.about == baseline.path || answer.about == other.path;
  });
  page.answers.push_back(score_answer(baseline, other, sent, score, threshold));
  page.summary.push_back(std::move(block));
}

}  // namespace a2av::page
