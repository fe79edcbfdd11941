#include <algorithm>
#include <numeric>

#include "analysis/series/standing.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/findings.hpp"
#include "report/text/result_text.hpp"

namespace a2av::page {
namespace {

/// What is wrong, and what the experiment did about it.
std::pair<std::string, std::string> plain_words(const Experiment& experiment) {
  const auto& [cause, change] = std::tie(experiment.cause, experiment.change);
  if (cause == "placement") return {"where the ranks are placed", "With the placement " + change};
  if (cause == "imbalance") return {"uneven traffic", "With the same bytes spread evenly over the ranks"};
  if (cause == "datatypes") return {"scattered data, which MPI must pack", "With contiguous messages"};
  if (cause == "exchange") return {"the algorithm that MPI uses", "With the exchange " + change};
  if (cause == "slow host") return {"a slow link", "With " + change};
  if (cause == "arrival")
    return {"waiting for late ranks",
            change == "arrivals together" ? "If all ranks arrive together" : "With " + change};
  return {"memory, not the network: the buffers are newly allocated, or out of the caches",
          change == "buffers rewritten" ? "If they are kept, and filled just before each call"
          : change == "buffers reused"  ? "If the same buffers are sent again unchanged"
                                        : "With " + change};
}

void answer_explanation(const Result& result, Answer& answer) {
  answer.topic = Topic::explanation;
  const Outcomes outcomes = outcomes_of(result);
  std::vector<std::string> causes;
  for (const Outcome& outcome : outcomes.changes) {
    const Experiment& experiment = outcome.experiment;
    if (outcome.verdict != "saves" || std::ranges::count(causes, experiment.cause) > 0) continue;
    const auto [cause, change] = plain_words(experiment);
    answer.sentences.push_back(fmt::format("{} is {}. {}, the calls take {} less time.",
                                           causes.empty() ? "The main cause" : "Another cause", cause, change,
                                           format_percent(outcome.saving.value)));
    if (causes.empty())
      answer.advice =
          "To get that saving, " +
          std::string(experiment.how.starts_with("a2av") || experiment.how.starts_with("--") ? "use: " : "") +
          experiment.how;
    causes.push_back(experiment.cause);
    if (causes.size() == 2) break;
  }
  if (causes.empty()) answer.sentences.push_back(no_saving_text(outcomes));
}

/// For each parameter: the last point against the first that differs from it in nothing else.
std::vector<std::string> sweep_sentences(const Platform& platform) {
  const Sweep& sweep = platform.first().sweep;
  std::vector<std::string> sentences;
  std::vector<Total> totals = usual_totals(platform);
  std::erase_if(totals,
                [](const Total& total) { return total.condition != 0 || std::isnan(total.time.value); });
  for (std::size_t i = 0; i < sweep.names.size() && !totals.empty(); ++i) {
    const Total& last = totals.back();
    const Total& first = *std::ranges::find_if(totals, [&](const Total& total) {
      std::vector<double> point = sweep.points[total.point];
      point[i] = sweep.points[last.point][i];
      return point == sweep.points[last.point];
    });
    if (&first == &last) continue;
    const Estimate ratio = estimate_ratio({&first.time, 1}, {&last.time, 1});
    sentences.push_back(fmt::format(
        "At {} it takes {:.2f} times as long as at {}={:.12g}{}.", point_name(sweep, last.point), ratio.value,
        sweep.names[i], sweep.points[first.point][i],
        ratio.low < ratio.high ? fmt::format(" (95%: {:.2f} to {:.2f})", ratio.low, ratio.high) : ""));
  }
  return sentences;
}

/// Those whose intervals overlap the fastest one's are tied with it.
std::vector<std::string> ranking_sentences(const Result& result, const std::vector<Estimate>& times) {
  std::vector<Id> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Id id) { return std::isnan(times[id].value); });
  if (order.size() < 2) return {};
  std::ranges::stable_sort(order, {}, [&](Id id) { return times[id].value; });
  const Estimate& best = times[order[0]];
  const auto is_tied = [&](Id id) {
    return std::fmin(times[id].low, times[id].value) <= std::fmax(best.high, best.value);
  };
  const auto named = [&](Id id) {
    return fmt::format("{} ({})", condition_name(result, id), format_time(times[id].value));
  };
  std::vector<std::string> tied;
  for (const Id id : std::span(order).subspan(1)) {
    if (is_tied(id)) tied.push_back(named(id));
  }
  std::vector<std::string> sentences{
      tied.empty() ? fmt::format("The fastest is {}.", named(order[0]))
                   : fmt::format("It is a tie between {} and {}: their times are too close to tell apart.",
                                 named(order[0]),
                                 tied.size() > 3 ? count_of(tied.size(), "other") : join(tied, " and "))};
  if (!is_tied(order.back()))
    sentences.push_back(fmt::format("The slowest is {}, which takes {:.2f} times as long.",
                                    named(order.back()), times[order.back()].value / best.value));
  return sentences;
}

}  // namespace

std::string explain_command(const Result& result) {
  std::string flags = "--explain";
  if (const auto& source = result.source) {
    if (source->ranks != result.ranks)
      flags += source->keep_shares ? " --rescale --keep-shares" : " --rescale";
    if (source->scale_bytes != 1) flags += fmt::format(" --scale-bytes {:g}", source->scale_bytes);
  }
  return NextCommands{result.trace_name, result.ranks}.replay(flags);
}

void add_caveats(Answer& answer, const Result& result) {
  for (const auto& [holds, caveat] :
       {std::pair(result.oversubscribed, "Take care: ranks outnumbered cores, which distorts the times."),
        std::pair(!result.simulation.empty(), "The times are simulated, not measured."),
        std::pair(!result.complete, "Take care: the replay did not run to its end.")}) {
    if (holds && std::ranges::count(answer.sentences, caveat) == 0) answer.sentences.emplace_back(caveat);
  }
}

Answer result_answer(const Platform& platform) {
  const Result& result = platform.first();
  const std::vector<Estimate> times = condition_times(platform).times;
  Answer answer{Topic::variants, platform_title(platform)};
  if (!result.explanation) {
    answer.sentences =
        result.sweep.names.empty() ? ranking_sentences(result, times) : sweep_sentences(platform);
  }
  if (answer.sentences.empty() && std::isnan(times[0].value)) {
    answer.sentences.emplace_back("It has no total, because time ran out before every call was measured.");
    answer.advice = "Replay it again with a larger --max-time.";
  } else if (answer.sentences.empty()) {
    answer.topic = Topic::result;
    answer.sentences.push_back(fmt::format(
        "{} on {}, the calls of {} take {}.", result.simulation.empty() ? "Replayed" : "Simulated",
        count_of(result.ranks, "rank"), result.trace_name, format_time(times[0].value)));
    if (!result.explanation) answer.advice = "To learn why: " + explain_command(result);
  }
  if (result.explanation) answer_explanation(result, answer);
  return answer;
}

}  // namespace a2av::page
