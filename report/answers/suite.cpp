#include "report/answers/suite.hpp"

#include "core/base/units.hpp"
#include "report/answers/comparison.hpp"
#include "report/answers/platform.hpp"
#include "report/answers/series.hpp"

namespace a2av::report {
namespace {

std::string suite_title(const suite::Manifest& manifest) {
  return fmt::format("{}, version {}", manifest.name, manifest.version);
}

std::string entry_title(const std::string& member, Rank ranks, const suite::Manifest& manifest) {
  return manifest.requirements.ranks.size() == 1 ? member
                                                 : fmt::format("{}, {}", member, count_of(ranks, "rank"));
}

constexpr std::string_view resume_advice =
    "Give the same `a2av suite run` command again. It makes only the missing launches.";

bool is_unfinished(const suite::SuiteResults& results) {
  return std::ranges::any_of(results.entries, [&](const suite::Entry& entry) {
    return entry.platform.launches.size() < results.launches();
  });
}

/// Of a score whose verdict is faster or slower.
std::string members_sentence(const std::string& winner, const suite::Manifest& sent,
                             const suite::Score& score) {
  const Verdict verdict = score.speed.verdict;
  const auto gap = [&](const auto& entry) {
    return entry.speed.verdict != verdict || entry.weight == 0 ? 0
           : verdict == Verdict::slower                        ? 1 / entry.speed.value.value
                                                               : entry.speed.value.value;
  };
  const auto wins = std::ranges::count_if(score.entries, [&](const auto& entry) { return gap(entry) > 0; });
  const auto losses = std::ranges::count_if(score.entries, [&](const auto& entry) {
    return entry.weight > 0 &&
           entry.speed.verdict == (verdict == Verdict::slower ? Verdict::faster : Verdict::slower);
  });
  const auto& widest = *std::ranges::max_element(score.entries, {}, gap);
  return fmt::format(
      "Of the suite's {}, {} is clearly faster in {} and clearly slower in {}.{}",
      count_of(score.entries.size(), "measurement"), winner, wins, losses,
      wins == 0 ? ""
                : fmt::format(" The gap is widest in {}, at {} times.",
                              entry_title(widest.member, widest.ranks, sent), format_ratio(gap(widest))));
}

void add_suite_caveats(Document& document, std::span<const suite::SuiteResults* const> sides) {
  for (const suite::SuiteResults* side : sides) {
    for (const LinkCheck& check : side->link_checks) add_caveats(document, check);
  }
  if (std::ranges::any_of(sides[0]->record.manifest.members,
                          [](const suite::Member& each) { return !each.synthetic; }))
    document.gist("Applications' traces are rescaled to the ranks, which may change their traffic.");
}

Figure members_figure(const suite::Scores& scores, const suite::Score& score) {
  Figure figure = ratios_figure(
      "member", fmt::format("Time on {} ÷ time on {}", score.path, scores.baseline), scores.threshold, {},
      {{"baseline", "seconds"}, {"other", "seconds"}, {"weight", "share"}, {"score", "ratio"}});
  for (const auto& [member, ranks, weight, baseline_s, other_s, speed] : score.entries)
    figure.add({entry_title(member, ranks, scores.sent), inverse(speed.value),
                std::isnan(other_s) ? "invalid" : name_in(verdict_names, speed.verdict), baseline_s, other_s,
                weight, speed.value.value});
  figure.add(
      {"all", inverse(score.speed.value), score.verdict(), unknown, unknown, 1, score.speed.value.value});
  return figure;
}

Document score_document(const suite::Scores& scores, const suite::Score& score,
                        const suite::SuiteResults& baseline, const suite::SuiteResults& other) {
  const auto& [speed, verdict] = score.speed;
  Document document{Topic::platforms, fmt::format("{} against {}", other.path, baseline.path)};
  if (score.valid()) {
    add_verdict(document, baseline.path, other.path, {.ratio = inverse(speed), .verdict = verdict},
                scores.threshold);
    if (verdict == Verdict::faster || verdict == Verdict::slower)
      document.lead("{}", members_sentence(verdict == Verdict::faster ? other.path : baseline.path,
                                           scores.sent, score));
  } else {
    document.lead("There is no score for {}, because the suite was not run as it was sent:", other.path);
    for (const std::string& problem : score.problems)
      document.parts.emplace_back(Sentence{
          problem, &problem == score.problems.data() ? Sentence::Role::lead : Sentence::Role::detail, ""});
  }
  document.show(
      Section::summary,
      facts_of({{"Suite:", suite_title(scores.sent)}, {"Baseline:", baseline.path}, {"Other:", other.path}}));
  document.show(Section::platforms, members_figure(scores, score));
  std::vector<std::string> uncounted;
  for (const suite::EntryScore& entry : score.entries) {
    if (entry.weight == 0)
      uncounted.push_back(fmt::format("{} on {}", entry.member, count_of(entry.ranks, "rank")));
  }
  if (!uncounted.empty())
    document.say("These send next to nothing between ranks, and do not count: {}.", listed(uncounted));
  if (score.valid()) {
    document.say("Score: {}. Verdict: {}.", with_interval(speed, {}, "fine ratio"), score.verdict());
    document.say("A score is baseline time / other time, so above 1 is faster.");
    add_differences(document, baseline.path, other.path, score.differences);
    add_suite_caveats(document, std::array{&baseline, &other});
  }
  document.headlines = {{"Verdict", std::string(score.verdict()),
                         fmt::format("of {}; threshold {}", other.path, format_percent(scores.threshold))},
                        {"Score", formatted(speed.value, "fine ratio"),
                         score.valid() ? "95%: " + interval_text(speed, "fine ratio") : ""}};
  document.advice = is_unfinished(baseline) || is_unfinished(other) ? resume_advice
                    : !score.valid()
                        ? "Run those parts again. The summary below lists all that does not hold."
                    : verdict == Verdict::inconclusive
                        ? "Run the suite again on both, with more --launches. The finished ones are kept."
                    : verdict == Verdict::same ? "For this suite, choose between them on other grounds."
                                               : "Before you choose, look up the workloads that are most "
                                                 "like your own jobs. They are the members under Platforms.";
  document.warnings = score.warnings;
  return document;
}

}  // namespace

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
  if (std::ranges::any_of(results.link_checks, &LinkCheck::oversubscribed))
    findings.emplace_back("Ranks outnumbered cores, so the times are mostly the scheduler's.");
  if (!results.link_checks.empty() && results.link_checks.back().hosts.size() > 2) {
    for (const std::string& finding : link_check_findings(results.link_checks.back(), results.hosts))
      findings.push_back(finding);
  }
  return findings;
}

Document suite_document(const suite::SuiteResults& results, const std::string& path) {
  const suite::Manifest& manifest = results.record.manifest;
  const bool scales = manifest.requirements.ranks.size() > 1;
  Document document{
      Topic::variants, results.path,
      fmt::format("suite {}, with {}", suite_title(manifest), count_of(manifest.members.size(), "member"))};
  document.gist(
      "This is one platform's run of the suite \"{}\", whose members are {}. A score needs a second platform "
      "to compare with.",
      manifest.name, count_of(manifest.members.size(), "workload"));
  if (!results.link_checks.empty())
    document.show(Section::summary,
                  context_facts(results.link_checks.back(), {{"launcher", results.record.launcher}}));
  Figure times("dots", "Time per member",
               "The typical total: the geometric mean of the launches, with its 95% interval.",
               {{"member", "text", "label"},
                {"weight", "number"},
                {"launches", "count"},
                {"bytes", "bytes"},
                {"time", "seconds", "estimate"},
                {"efficiency", "share"}});
  times.shares_axis = times.title;
  std::size_t launches = 0;
  for (const suite::Entry& entry : results.entries) {
    launches += entry.platform.launches.size();
    if (entry.point)
      times.add({entry_title(entry.member, entry.ranks, manifest), entry.weight,
                 entry.platform.launches.size(), entry.point->bytes, entry.point->time,
                 scales ? entry.point->efficiency.value : unknown});
  }
  document.show(Section::suite, times);
  const auto last_efficiency = [](const ScalingCurve& curve) {
    return curve.points.size() < 2 ? INFINITY : std::fmin(curve.points.back().efficiency.value, INFINITY);
  };
  if (const auto worst = std::ranges::min_element(results.curves, {}, last_efficiency);
      std::isfinite(last_efficiency(*worst))) {
    document.lead("{} scales worst. {}", manifest.members[worst - results.curves.begin()].name,
                  scaling_finding(*worst));
    document.say("{}", efficiency_note);
  }
  for (const std::string& finding : suite_findings(results)) document.lead("{}", finding);
  document.headlines = {{"Members", format_count(manifest.members.size()),
                         "at " + count_of(manifest.requirements.ranks.size(), "rank count")},
                        {"Launches", format_count(launches),
                         "of " + format_count(results.launches() * results.entries.size())}};
  document.advice =
      is_unfinished(results)
          ? std::string(resume_advice)
          : fmt::format("Run the same suite on another platform, and report both: a2av report {} OTHER",
                        shell_line(std::vector{path}));
  return document;
}

std::vector<Document> score_documents(const suite::Scores& scores, std::span<const suite::SuiteResults> all) {
  std::vector<Document> documents;
  if (!scores.ranking.empty()) {
    Document& ranking = documents.emplace_back(ranking_document(scores.ranking, {}, scores.threshold));
    std::vector<const suite::SuiteResults*> sides;
    std::vector<std::string> others;
    std::string usual;
    for (const Ranked& each : scores.ranking) {
      sides.push_back(&all[each.index]);
      if (const auto links = each.index == 0 ? std::nullopt : scores.sides[each.index - 1].links) {
        usual = links->baseline;
        others.push_back(fmt::format("{} on {}", links->other, each.name));
      }
    }
    if (!others.empty())
      ranking.lead("Their links differ: {} on {}, against {}.", usual, scores.baseline, listed(others));
    add_suite_caveats(ranking, sides);
  }
  for (std::size_t side = 1; side < all.size(); ++side) {
    documents.push_back(score_document(scores, scores.sides[side - 1], all[0], all[side]));
    documents.back().opens_page = std::ranges::count(scores.ranking, side, &Ranked::index) == 0;
  }
  return documents;
}

}  // namespace a2av::report
