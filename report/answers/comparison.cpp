#include "report/answers/comparison.hpp"

#include "core/base/units.hpp"
#include "report/answers/platform.hpp"
#include "report/answers/sweep.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t most_compared_cases = 12;

std::string side_words(const Platform& platform) {
  const Result& first = platform.first();
  if (!first.replay()) return platform.name + (first.capture() ? " (the application)" : " (simulated)");
  const bool tells_label =
      platform.name.find(first.label) == std::string::npos && platform.launches.size() == 1;
  return fmt::format("{} ({}{})", platform.name, tells_label ? first.label + ", " : "",
                     count_of(platform.launches.size(), "launch"));
}

/// The costliest cases, and the totals.
Figure cases_figure(const Platform& baseline, const Platform& other, const Comparison& comparison) {
  const Result& first = baseline.first();
  Figure figure =
      ratios_figure("case",
                    fmt::format("A call's {} on {} ÷ on {}", comparison.of_transfer ? "transfer" : "time",
                                other.name, baseline.name),
                    comparison.threshold, {comparison.predicted},
                    {{"baseline", "seconds"}, {"other", "seconds"}, {"weight", "count"}});
  const auto add = [&](const std::string& name, const Ratio& ratio, double weight) {
    const bool judged = !comparison.agreement && !std::isnan(ratio.ratio.low);
    figure.add({name, ratio.ratio, judged ? name_in(verdict_names, ratio.verdict) : "", ratio.baseline,
                ratio.other, weight});
  };
  const auto weight_of = [&](const CaseRatio& each) {
    return static_cast<double>(first.cases[each.baseline_case].weight);
  };
  std::vector<CaseRatio> cases = first.sweep.names.empty() ? comparison.cases : std::vector<CaseRatio>();
  std::ranges::stable_sort(cases, std::greater(),
                           [&](const CaseRatio& each) { return weight_of(each) * each.ratio.baseline; });
  figure.keep("The costliest", most_compared_cases, cases.size(), "case");
  for (const CaseRatio& each : first_of(cases, most_compared_cases))
    add(case_title(first, each.baseline_case), each.ratio, weight_of(each));
  for (const TotalRatio& total : comparison.totals) add("total " + total.name, total.ratio, unknown);
  if (comparison.totals.empty() || !first.sweep.names.empty()) add("total", comparison.total, unknown);
  return figure;
}

void lead_with_agreement(Document& document, const Result& replay, const Comparison& comparison) {
  const auto& [ratio, at_home, verdict, few_probes] = *comparison.agreement;
  document.topic = Topic::agreement;
  document.lead("{}", agreement_text(comparison));
  document.headlines[0] = {"Agreement",
                           !at_home                   ? "another platform"
                           : verdict == Verdict::same ? "they agree"
                           : verdict == Verdict::inconclusive
                               ? few_probes ? "too few probes" : "too noisy to tell"
                               : "they differ",
                           "beside the application"};
  document.advice =
      ratio.value < 0.5 && replay.mode != "trace"
          ? "Replay with --mode trace, which repeats the application's late arrivals and cold caches."
      : !at_home ? "To see how far the replay can be trusted, add one from where the job was captured."
      : verdict == Verdict::same ? "Use this replay as the baseline for other platforms."
      : verdict == Verdict::inconclusive
          ? few_probes ? "Capture a longer run, which has more probes." : "Make more launches of the replay."
          : "Check that the replay was launched as the application was.";
}

/// The calls may be a sliver of the run, so that comes first.
void lead_with_whole_runs(Document& document, const std::string& baseline, const std::string& other,
                          const Ratio& runs, double threshold) {
  document.lead("The whole run is predicted to take {} on {}, and {} on {}: {}.", format_time(runs.baseline),
                baseline, format_time(runs.other), other,
                runs.stands_out() ? fmt::format("{} times as long{}", format_ratio(runs.ratio.value),
                                                bracketed(runs.ratio, {true}))
                                  : fmt::format("not clearly more than {} apart", format_percent(threshold)));
  document.say("The rest is of the replayed calls alone, without the computing.");
}

void lead_with_verdict(Document& document, const Platform& baseline, const Platform& other,
                       const Comparison& comparison) {
  const Ratio& total = comparison.total;
  if (comparison.whole_runs)
    lead_with_whole_runs(document, baseline.name, other.name, *comparison.whole_runs, comparison.threshold);
  add_verdict(document, baseline.name, other.name, total, comparison.threshold, {comparison.predicted});
  document.gist("The typical {} of {} is {} on {}, and {} on {}.",
                comparison.of_transfer ? "transfer" : "total",
                baseline.first().capture() ? "the calls" : baseline.first().trace_name,
                format_time(total.baseline), baseline.name, format_time(total.other), other.name);
  if (comparison.whole_runs && !comparison.whole_runs->stands_out()) {
    document.advice = "For this job, choose between them on other grounds, such as their processors.";
  } else if (comparison.slowdowns) {
    document.advice = "Capture your own job, to see how much imbalance it has.";
  } else if (total.verdict == Verdict::same) {
    document.advice = "For these calls, choose between them on other grounds.";
  } else if (total.verdict != Verdict::inconclusive) {
    document.advice = "To learn what holds the slower one back, run this there: " +
                      explain_command((total.verdict == Verdict::faster ? baseline : other).first());
  } else if (comparison.predicted) {
    document.advice = "A platform file from `a2av calibrate` can narrow the range.";
  } else {
    document.advice = more_launches_text(other.first());
    document.add(other.first().capture() ? Sentence::Role::lead : Sentence::Role::detail,
                 other.first().capture()
                     ? "One run a side cannot show that. `a2av run --confirm` compares several."
                 : comparison.of_single_launches ? document.advice
                                                 : "More launches would tell.");
  }
}

/// Whether the same ranks share a host, whatever it is called.
bool are_placed_alike(const std::vector<HostId>& ours, const std::vector<HostId>& theirs) {
  std::map<HostId, HostId> to;
  std::map<HostId, HostId> from;
  return ours.empty() || theirs.empty() || std::ranges::equal(ours, theirs, [&](HostId a, HostId b) {
           return to.try_emplace(a, b).first->second == b && from.try_emplace(b, a).first->second == a;
         });
}

}  // namespace

Document comparison_document(const Platform& baseline, const Platform& other, const Comparison& comparison,
                             bool on_curve) {
  const Ratio& total = comparison.total;
  const Bounds bounds{comparison.predicted};
  Document document{Topic::platforms, fmt::format("{} against {}", other.name, baseline.name), "",
                    other.first().trace_name};
  document.headlines = {
      {"Verdict", std::string(name_in(verdict_names, total.verdict)),
       fmt::format("of {}; threshold {}", other.name, format_percent(comparison.threshold))},
      {"Ratio", formatted(total.ratio.value, "fine ratio"),
       total.ratio.low < total.ratio.high ? bounds.word() + ": " + interval_text(total.ratio, "fine ratio")
                                          : ""},
      {"Baseline", format_time(total.baseline), baseline.name},
      {"Other", format_time(total.other), other.name}};
  if (comparison.agreement)
    lead_with_agreement(document, (other.first().capture() ? baseline : other).first(), comparison);
  if (!comparison.agreement && comparison.unlike.empty())
    lead_with_verdict(document, baseline, other, comparison);
  if (!comparison.unlike.empty()) {
    document.topic = comparison.agreement ? Topic::agreement : Topic::mismatch;
    document.lead("{} is not like for like, so neither can be called faster: {}.", other.name,
                  join(comparison.unlike, "; "));
    document.advice = "Replay the same trace on both, with the same options.";
  }
  document.show(Section::summary,
                facts_of({{"Baseline:", side_words(baseline)},
                          {"Other:", side_words(other)},
                          {"Compared:", on_curve ? ""
                                                 : fmt::format("{} per call, matched by {}",
                                                               comparison.of_transfer ? "transfer" : "time",
                                                               name_in(match_names, comparison.match))}}));
  if (!on_curve) {
    document.show(comparison.agreement ? Section::replay : Section::platforms,
                  cases_figure(baseline, other, comparison));
    if (!comparison.agreement)
      document.say("Verdict: {}. The ratio other / baseline is {}, and the threshold {}.",
                   name_in(verdict_names, total.verdict), with_interval(total.ratio, bounds, "fine ratio"),
                   format_percent(comparison.threshold));
    for (const auto& [side, condition] : comparison.chosen)
      document.say("Of {}, this is {}.", side, condition.empty() ? "the calls as they are" : condition);
    if (const Ratio& spent = comparison.spent; std::isfinite(spent.ratio.value) && !bounds.predicted)
      document.say("Spent: {} against the baseline's {}, or {}. That counts the slow calls too.",
                   format_time(spent.other), format_time(spent.baseline),
                   with_interval(spent.ratio, bounds, "fine ratio"));
    if (comparison.of_transfer && std::isfinite(comparison.wait.ratio.value))
      document.say("Wait: {} against the baseline's {}.", format_time(comparison.wait.other),
                   format_time(comparison.wait.baseline));
  }
  add_differences(document, baseline.name, other.name, comparison.differences);
  if (comparison.slowdowns)
    document.lead("{}", document.opening = sufferer_text(baseline, other, *comparison.slowdowns));
  if (!comparison.agreement) {
    for (const Platform* side : {&baseline, &other}) add_caveats(document, *side);
  }
  document.warnings = comparison.warnings;
  return document;
}

Document captures_document(const Capture& baseline, const Capture& other, const Comparison& comparison) {
  Document document = comparison_document(baseline.platform, other.platform, comparison);
  const bool other_wins = comparison.total.ratio.value < 1;
  const Capture& faster = other_wins ? other : baseline;
  const Capture& slower = other_wins ? baseline : other;
  const bool placed_alike = are_placed_alike(baseline.host_of_rank, other.host_of_rank);
  if (!placed_alike)
    document.lead(
        "They have the same traffic, and another placement: {} of the bytes leave their node in {}, and {} "
        "in {}.",
        format_percent(baseline.off_node_share), baseline.platform.name, format_percent(other.off_node_share),
        other.platform.name);
  const auto [less, more] = std::minmax(comparison.spent.baseline, comparison.spent.other);
  const bool by_waiting = slower.waiting_share * more - faster.waiting_share * less > (more - less) / 2 &&
                          more > (1 + comparison.threshold) * less;
  if (by_waiting)
    document.lead("The gap is mostly waiting for late ranks, which is {} of the time in {}, and {} in {}.",
                  format_percent(slower.waiting_share), slower.platform.name,
                  format_percent(faster.waiting_share), faster.platform.name);
  if (const Capture& spread = slower.off_node_share > faster.off_node_share ? slower : faster;
      !placed_alike && !std::isnan(spread.network.value))
    document.lead(
        "A placement can save only what the network costs. In {} that is predicted to be {} of the time.",
        spread.platform.name, with_interval(spread.network, {true}, "share"));
  if (std::abs(std::log(comparison.total.ratio.value)) < std::log(1 + comparison.threshold) && !by_waiting) {
    document.advice = "Report either run alone, to see what could make both faster.";
    return document;
  }
  // A cause that both runs have explains no difference.
  const auto own = std::ranges::find_if(slower.causes, [&](const auto& cause) {
    return std::ranges::count(faster.causes, cause.first, &std::pair<Cause, FindingText>::first) == 0;
  });
  if (own != slower.causes.end()) {
    document.lead("Only in {}: {}", slower.platform.name, own->second.text);
    document.advice = own->second.remedy();
    return document;
  }
  if (!by_waiting && (placed_alike || slower.off_node_share <= faster.off_node_share))
    document.lead("Nothing that the two captures record explains the difference.");
  document.advice = by_waiting ? "To see who is late: " + NextCommands{slower.path}.a2av("info", "--late")
                               : "Capture each again, to see whether the difference lasts.";
  return document;
}

Document ranking_document(std::span<const Ranked> ranking, std::span<const Platform> platforms,
                          double threshold) {
  const Bounds bounds{
      std::ranges::any_of(platforms, [](const Platform& each) { return each.first().model() != nullptr; })};
  Document document{Topic::platforms, count_of(ranking.size(), "platform")};
  add_ranking(document, ranking, bounds);
  Figure figure = ratios_figure(
      "platform", "Each one's time ÷ that on " + std::ranges::find(ranking, 0U, &Ranked::index)->name,
      threshold, bounds, {});
  figure.title = "Ranking";
  for (const auto& [name, index, ratio, verdict, is_tied] : ranking)
    figure.add({name, ratio, index == 0 ? "baseline" : name_in(verdict_names, verdict)});
  document.show(Section::platforms, figure);
  document.advice = ranking[1].is_tied
                        ? "Choose among the tied ones on other grounds, or make more launches on each."
                        : "Before you choose, see under Platforms what else differs between them.";
  return document;
}

void add_ranking(Document& document, std::span<const Ranked> ranking, Bounds bounds) {
  if (ranking.empty()) return;
  std::vector<std::string> tied;
  for (const Ranked& each : ranking) {
    if (each.is_tied) tied.push_back(each.name);
  }
  const auto beside_baseline = [&](const Ranked& each) {
    return fmt::format("takes {} times as long as the baseline{}.", formatted(each.ratio.value, "ratio"),
                       bracketed(each.ratio, bounds));
  };
  if (tied.size() == 1) document.lead("The fastest of the {} is {}.", ranking.size(), tied[0]);
  if (tied.size() > 1)
    document.lead("Of the {}, the first place is a tie between {}: none of them is clearly faster than {}.",
                  ranking.size(), listed(tied), tied.size() == 2 ? "the other" : "all the others");
  if (const auto baseline = std::ranges::find(ranking, 0U, &Ranked::index); baseline != ranking.begin()) {
    document.lead("The baseline, {}, comes in place {}.", baseline->name, baseline - ranking.begin() + 1);
    if (!baseline->is_tied) document.lead("{} {}", ranking.front().name, beside_baseline(ranking.front()));
  }
  if (const Ranked& last = ranking.back(); last.index != 0 && !last.is_tied)
    document.lead("The slowest is {}, which {}", last.name, beside_baseline(last));
}

void add_verdict(Document& document, const std::string& baseline, const std::string& other,
                 const Ratio& ratio, double threshold, Bounds bounds) {
  if (ratio.verdict == Verdict::same)
    return document.lead("{} and {} are as fast as each other, to within {}.", other, baseline,
                         format_percent(threshold));
  if (ratio.verdict == Verdict::inconclusive)
    return document.lead("It is not clear whether {} and {} differ by more than {}.", other, baseline,
                         format_percent(threshold));
  const bool other_wins = ratio.verdict == Verdict::faster;
  const Estimate speed = other_wins ? inverse(ratio.ratio) : ratio.ratio;
  document.lead("{} is {}{} times as fast as {}{}.", other_wins ? other : baseline,
                bounds.predicted ? "predicted to be " : "", formatted(speed.value, "ratio"),
                other_wins ? baseline : other, bracketed(speed, bounds));
}

Figure ratios_figure(const std::string& noun, const std::string& what, double threshold, Bounds bounds,
                     const std::vector<Series>& more) {
  Figure figure(
      "dots", "Ratio per " + noun,
      fmt::format("{}, with {}s. Above 1 is slower. Within the band, {} either way, counts as the same.",
                  what, bounds.name(), format_percent(threshold)),
      {{noun, "text", "label"}, {"ratio", "ratio", "estimate"}, {"verdict", "text", "verdict"}}, bounds);
  figure.columns.insert(figure.columns.end(), more.begin(), more.end());
  figure.threshold = threshold;
  return figure;
}

void add_differences(Document& document, const std::string& baseline, const std::string& other,
                     std::span<const Difference> differences) {
  Figure figure("table", "What else differs", "", {{"what", "text"}, {baseline, "text"}, {other, "text"}});
  figure.folded = true;
  std::vector<std::string> names;
  for (const auto& [what, ours, theirs] : differences) {
    figure.add({what, ours, theirs});
    names.push_back(names.empty() && ours.size() + theirs.size() < 50
                        ? fmt::format("{} ({} against {})", what, theirs, ours)
                        : what);
  }
  if (names.empty())
    document.gist("The two runs have the same MPI library, CPU and options, as far as both record them.");
  if (!names.empty()) document.gist("The two runs also differ in: {}.", listed(names));
  document.show(Section::platforms, figure);
}

std::string more_launches_text(const Result& result) {
  return "For a verdict, make several launches on each side: " +
         printable(replay_again(result, {}, "FOLDER"));
}

std::string agreement_text(const Comparison& comparison) {
  const auto& [ratio, at_home, verdict, few_probes] = *comparison.agreement;
  const double percent = 100 * agreement_threshold;
  return fmt::format(
      "{} {} takes {} times as long as the application did ({}: {}). {}",
      comparison.of_transfer ? "Without the waiting, the" : "The", comparison.predicted ? "model" : "replay",
      format_ratio(ratio.value), Bounds{comparison.predicted}.name(), interval_text(ratio, "fine ratio"),
      !at_home ? "It is not on the platform of the capture, so they need not agree."
      : verdict == Verdict::inconclusive
          ? few_probes ? "The capture probed the caches too seldom to tell whether they agree."
                       : "That is too noisy to tell whether they agree."
      : verdict == Verdict::same
          ? fmt::format("They agree to within {:.0f}%.", percent)
          : fmt::format(
                "They differ by over {:.0f}%, so do not take its times of single calls for the job's.",
                percent));
}

}  // namespace a2av::report
