#include <algorithm>
#include <numeric>

#include "analysis/statistics/standing.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/findings.hpp"
#include "report/text/result_text.hpp"

namespace a2av::page {
namespace {

std::string advice_text(std::string how) {
  if (how.starts_with("a2av") || how.starts_with("--") || how.starts_with("mpirun")) return "Use: " + how;
  if (!how.empty() && !how.starts_with("lib"))
    how[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(how[0])));
  return how;
}

void answer_explanation(const Result& result, Answer& answer) {
  answer.topic = Topic::explanation;
  const auto [sentences, how] = causes_of(result);
  std::ranges::copy(sentences, std::back_inserter(answer.sentences));
  answer.advice = advice_text(how);
  if (!how.empty()) return;
  const Outcomes outcomes = outcomes_of(result);
  answer.advice =
      result.simulation.empty() && std::ranges::count(outcomes.changes, "unclear", &Outcome::verdict) > 0
          ? "Give it more time: " + explain_command(result) + " --max-time 10min"
          : "See whether a setting of MPI helps: " + NextCommands{same_work(result)[0], result.ranks}.tune();
}

std::string parameter_words(const Sweep& sweep, Id point, std::size_t parameter) {
  const double value = sweep.points[point][parameter];
  return sweep.names[parameter] == "bytes" ? format_bytes(value)
                                           : fmt::format("{} {:g}", sweep.names[parameter], value);
}

/// For each parameter: the last point against the first that differs from it in nothing else.
std::vector<std::string> sweep_sentences(const Platform& platform) {
  const Sweep& sweep = platform.first().sweep;
  std::vector<std::string> sentences;
  std::vector<Total> totals = usual_totals(platform);
  std::erase_if(totals,
                [](const Total& total) { return total.condition != 0 || std::isnan(total.time.value); });
  // The size comes first among the names, and is the least news.
  for (std::size_t i = sweep.names.size(); i-- > 0 && !totals.empty();) {
    const Total& last = totals.back();
    const Total& first = *std::ranges::find_if(totals, [&](const Total& total) {
      std::vector<double> point = sweep.points[total.point];
      point[i] = sweep.points[last.point][i];
      return point == sweep.points[last.point];
    });
    if (&first == &last) continue;
    const Estimate ratio = ratio_of_estimates(first.time, last.time);
    const std::vector<std::string> others = other_parameters(sweep, last.point, i);
    sentences.push_back(fmt::format(
        "With {} it takes {:.2f} times as long as with {}{}{}.", parameter_words(sweep, last.point, i),
        ratio.value, parameter_words(sweep, first.point, i),
        others.empty() ? "" : ", both at " + join(others, " and "),
        ratio.low < ratio.high
            ? fmt::format(" ({}: {:.2f} to {:.2f})", interval_name(platform.first()), ratio.low, ratio.high)
            : ""));
  }
  return sentences;
}

/// Those whose intervals overlap the fastest one's are tied with it. The first condition is the baseline.
void rank_conditions(const Result& result, const std::vector<Estimate>& times, Answer& answer) {
  const std::vector<Id> order = fastest_first(times);
  if (order.size() < 2) return;
  const Estimate& best = times[order[0]];
  const auto is_tied = [&](Id id) {
    return std::fmin(times[id].low, times[id].value) <= std::fmax(best.high, best.value);
  };
  const auto named = [&](Id id) {
    return fmt::format("{} ({})", condition_name(result, id), format_time(times[id].value));
  };
  std::vector<std::string> tied;
  for (const Id id : order) {
    if (is_tied(id)) tied.push_back(named(id));
  }
  answer.sentences = {
      tied.size() == 1
          ? fmt::format("The fastest is {}.", tied[0])
          : fmt::format("It is a tie between {}: their times are too close to tell apart.", listed(tied))};
  const auto baseline = std::ranges::find(order, 0U);
  if (order.size() > 2 && baseline != order.end())
    answer.sentences.push_back(fmt::format("The baseline, {}, comes in place {} of {}.", named(0),
                                           baseline - order.begin() + 1, order.size()));
  if (!is_tied(order.back()))
    answer.sentences.push_back(fmt::format("The slowest is {}, which takes {:.2f} times as long.",
                                           named(order.back()), times[order.back()].value / best.value));
  answer.advice = is_tied(0) ? fmt::format("Stay with {}. To look for other causes: {}",
                                           condition_name(result, 0), explain_command(result))
                             : "To see how an application can get that gain: " + explain_command(result);
}

}  // namespace

std::vector<Id> fastest_first(const std::vector<Estimate>& times) {
  std::vector<Id> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Id id) { return std::isnan(times[id].value); });
  std::ranges::stable_sort(order, {}, [&](Id id) { return times[id].value; });
  return order;
}

std::vector<std::string> other_parameters(const Sweep& sweep, Id point, std::size_t parameter) {
  std::vector<std::string> parts;
  for (std::size_t other = 0; other < sweep.names.size(); ++other) {
    if (other != parameter) parts.push_back(parameter_words(sweep, point, other));
  }
  return parts;
}

std::string explain_command(const Result& result) {
  std::vector<std::string> work = same_work(result);
  work.insert(work.begin() + 1, "--explain");
  return fmt::format("mpirun -np {} a2av-replay {}", result.ranks, shell_line(work));
}

void add_caveats(Answer& answer, const Result& result) {
  const std::vector<std::string> work = same_work(result);
  const auto has = [&](std::string_view flag) {
    return std::ranges::any_of(work, [&](const std::string& word) { return word.starts_with(flag); });
  };
  const std::optional<TraceSource>& source = result.source;
  for (const auto& [holds, caveat] : std::initializer_list<std::pair<bool, std::string>>{
           {result.oversubscribed, "Take care: ranks outnumbered cores, which distorts the times."},
           {!result.simulation.empty(), "The times are simulated, not measured."},
           {has("--rescale"), fmt::format("The trace was rescaled {}, so this is not its own traffic.",
                                          source ? "from " + count_of(source->ranks, "rank")
                                                 : "to " + count_of(result.ranks, "rank"))},
           {has("--scale-bytes"), source
                                      ? fmt::format("Its bytes were multiplied by {:g}.", source->scale_bytes)
                                      : "Its bytes were scaled."},
           {!result.complete, fmt::format("Take care: {} ran out of time, or was stopped.", result.label)}}) {
    if (holds && std::ranges::count(answer.sentences, caveat) == 0) answer.sentences.push_back(caveat);
  }
}

void add_caveats(Answer& answer, const Platform& platform) {
  constexpr double noisy = 0.1;
  add_caveats(answer, platform.first());
  const Estimate total = estimate_over_launches(platform.totals());
  if (const double reach = (total.high - total.low) / 2 / total.value;
      reach > noisy && platform.first().simulation.empty())
    answer.sentences.push_back(fmt::format("The times of {} are noisy: its total is uncertain by {:.0f}%.",
                                           platform_title(platform), 100 * reach));
}

Answer result_answer(const Platform& platform) {
  const Result& result = platform.first();
  const auto [spent, times, launches] = condition_times(platform);
  Answer answer{.topic = Topic::variants, .about = platform_title(platform), .trace = result.trace_name};
  if (!result.explanation && result.sweep.names.empty()) rank_conditions(result, times, answer);
  if (!result.explanation && !result.sweep.names.empty()) {
    answer.sentences = sweep_sentences(platform);
    answer.advice =
        "To see which platform bears it better, replay the sweep on another one, and report both.";
  }
  if (std::isnan(times[0].value)) {
    answer.sentences.emplace_back("Time ran out before everything was measured.");
    answer.advice = "Replay it again with a larger --max-time.";
  } else if (answer.sentences.empty()) {
    answer.topic = Topic::result;
    answer.sentences.push_back(fmt::format(
        "{} on {}, the calls of {} take {}{}.", result.simulation.empty() ? "Replayed" : "Simulated",
        count_of(result.ranks, "rank"), result.trace_name, format_time(times[0].value),
        spent                       ? " in all"
        : result.simulation.empty() ? ", without the slow outliers"
                                    : ""));
    if (!result.explanation) answer.advice = "To learn why: " + explain_command(result);
  }
  if (result.explanation) answer_explanation(result, answer);
  return answer;
}

}  // namespace a2av::page
