#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/result_text.hpp"

namespace a2av::page {
namespace {

Answer agreement_answer(const Platform& replay, const Comparison& comparison) {
  const Agreement& agreement = *comparison.agreement;
  Answer answer{Topic::agreement, agreement.on_platform_of_capture
                                      ? "How far to trust the replay " + platform_title(replay)
                                      : platform_title(replay) + " beside the application"};
  answer.sentences = {agreement_text(comparison, replay.first())};
  if (agreement.ratio.value < 0.5 && replay.first().mode != "trace") {
    answer.advice =
        "Replay with --mode trace, which repeats the application's late arrivals and cold caches.";
  } else if (!agreement.on_platform_of_capture) {
    answer.advice =
        "To predict the whole job, add a replay from where it was captured, and name that one first.";
  } else {
    answer.advice = agreement.verdict == Verdict::same
                        ? "Use this replay as the baseline for other platforms."
                    : agreement.verdict == Verdict::inconclusive
                        ? "Capture a longer run, and make more launches of its replay."
                        : "Check that the replay was launched as the application was.";
  }
  return answer;
}

Answer platforms_answer(const Platform& baseline, const Platform& other, const Comparison& comparison,
                        double threshold) {
  const std::string first = platform_title(baseline);
  const std::string second = platform_title(other);
  const Ratio& total = comparison.total;
  Answer answer{.topic = Topic::platforms,
                .about = fmt::format("{} against {}", second, first),
                .trace = other.first().trace_name};
  if (!comparison.unlike.empty()) {
    answer.sentences.push_back(
        fmt::format("Neither can be called faster, because {} did other work than the baseline, {}: {}.",
                    second, first, join(comparison.unlike, "; ")));
    answer.advice = "Replay the same trace on both, with the same options.";
    return answer;
  }
  const Estimate speed = inverse(total.ratio);
  const Bounds bounds{bounds_of(baseline.first()).predicted || bounds_of(other.first()).predicted};
  answer.sentences = {speed_answer(first, second, speed, total.verdict, threshold, bounds),
                      fmt::format("Without their slow outliers, the calls of {} take {} on {}, and {} on {}.",
                                  baseline.first().trace_name, format_time(total.baseline), first,
                                  format_time(total.other), second),
                      differences_sentence(comparison.differences)};
  for (const Platform* side : {&baseline, &other}) add_caveats(answer, *side);
  const Result& slower = (total.verdict == Verdict::faster ? baseline : other).first();
  if (total.verdict == Verdict::inconclusive) {
    answer.advice = more_launches_text(other.first());
  } else if (total.verdict != Verdict::same) {
    answer.advice = "To learn what holds the slower one back, run this there: " + explain_command(slower);
  } else {
    answer.advice = "For these calls, choose between them on other grounds.";
  }
  return answer;
}

}  // namespace

std::string speed_answer(const std::string& baseline, const std::string& other, const Estimate& speed,
                         Verdict verdict, double threshold, Bounds bounds) {
  std::string sentence = speed_sentence(baseline, other, speed.value, verdict, threshold);
  if (verdict != Verdict::faster && verdict != Verdict::slower) return sentence;
  const auto [low, high] = verdict == Verdict::faster ? std::pair(speed.low, speed.high)
                                                      : std::pair(1 / speed.high, 1 / speed.low);
  return low < high ? sentence.insert(sentence.size() - 1,
                                      fmt::format(" ({}: {:.2f} to {:.2f})", bounds.name(), low, high))
                    : sentence;
}

std::string differences_sentence(std::span<const Difference> differences) {
  std::vector<std::string> names;
  for (const Difference& difference : differences)
    names.push_back(difference.what == "link rate"
                        ? fmt::format("link rate ({} against {})", difference.other, difference.baseline)
                        : difference.what);
  if (names.size() > 4) names = {names[0], names[1], names[2], fmt::format("and {} more", names.size() - 3)};
  return names.empty()
             ? "The two runs have the same MPI library, CPU and options, as far as both record them."
             : fmt::format("The two runs also differ in: {}.", join(names, ", "));
}

Figure differences_figure(const std::string& first, const std::string& second,
                          std::span<const Difference> differences) {
  Figure figure{
      "table", "What else differs", "", {{"what", "text"}, {first, "text"}, {second, "text"}}, true};
  for (const Difference& difference : differences)
    figure.add({difference.what, difference.baseline, difference.other});
  return figure;
}

void add_comparison(Page& page, const Platform& baseline, const Platform& other, const Comparison& comparison,
                    double threshold) {
  const bool of_application = baseline.first().application && !other.first().application;
  const std::string first = of_application ? "the application" : platform_title(baseline);
  const std::string second = platform_title(other);
  Block block{fmt::format("{} against {}", second, first)};
  const Bounds bounds{bounds_of(baseline.first()).predicted || bounds_of(other.first()).predicted};
  Figure ratios{
      "dots",
      "Ratio per case",
      fmt::format(
          "A call's {} on {} ÷ on {}, with {}s. Above 1 is slower. Within the band, {} either way, counts as "
          "the same.",
          comparison.of_transfer ? "transfer" : "time", second, first, bounds.name(),
          format_percent(threshold)),
      {{"case", "text", "label"},
       {"ratio", "ratio", "value"},
       bounds.low("ratio"),
       bounds.high("ratio"),
       {"verdict", "text", "verdict"},
       {"baseline", "seconds"},
       {"other", "seconds"}},
      true,
      threshold};
  for (const auto& [name, weight, ratio] : named_ratios(baseline.first(), comparison)) {
    if (!std::isnan(ratio.baseline))
      ratios.add({name, ratio.ratio.value, ratio.ratio.low, ratio.ratio.high,
                  comparison.agreement ? "" : std::string(name_in(verdict_names, ratio.verdict)),
                  ratio.baseline, ratio.other});
  }
  if (baseline.first().sweep.names.empty())
    ratios.keep("The costliest", max_compared_cases, comparison.cases.size(), "case");
  block.figures.push_back(ratios);
  block.figures.push_back(differences_figure(first, second, comparison.differences));

  const Ratio& total = comparison.total;
  Block summary{block.title, fmt::format("Comparison of {}", comparison.of_transfer ? "transfer" : "time")};
  summary.headlines = {
      {"Verdict", std::string(name_in(verdict_names, total.verdict)),
       fmt::format("of {}; threshold {}", second, format_percent(threshold))},
      {"Ratio", std::isnan(total.ratio.value) ? "-" : fmt::format("{:.3f}", total.ratio.value),
       total.ratio.low < total.ratio.high
           ? fmt::format("{}: {:.3f} to {:.3f}", bounds.word(), total.ratio.low, total.ratio.high)
           : ""},
      {"Baseline", format_time(total.baseline), first},
      {"Other", format_time(total.other), second}};
  if (comparison.agreement) {
    summary.headlines[0] = {"Agreement", agreement_word(*comparison.agreement), "beside the application"};
  }
  for (const auto& [side, condition] : comparison.chosen)
    summary.findings.push_back(
        fmt::format("Of {}, this is {}.", side, condition.empty() ? "the calls as they are" : condition));
  if (!comparison.unlike.empty())
    summary.findings.push_back(fmt::format("It is not like for like: {}.", join(comparison.unlike, "; ")));
  for (const Difference& difference : comparison.differences)
    summary.findings.push_back(fmt::format("They also differ in {}: {} against {}.", difference.what,
                                           difference.other, difference.baseline));
  if (comparison.differences.empty()) summary.findings.push_back(differences_sentence({}));
  summary.warnings = comparison.warnings;
  page.answers.push_back(comparison.agreement ? agreement_answer(other, comparison)
                                              : platforms_answer(baseline, other, comparison, threshold));
  page.summary.push_back(std::move(summary));
  (of_application ? page.replay : page.platforms).push_back(std::move(block));
}

}  // namespace a2av::page
