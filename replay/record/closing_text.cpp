#include "replay/record/closing_text.hpp"

#include <algorithm>

#include "core/base/units.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/result_text.hpp"
#include "report/text/whole_job_text.hpp"

namespace a2av::replay {
namespace {

std::string advice_for(const std::string& name) {
  return open_mpi_flags(row_named(exchange::catalogue(), name));
}

}  // namespace

std::vector<std::string> measurement_warnings(const Sampler& sampler, const Result& result) {
  std::uint64_t kept = 0;
  std::uint64_t dropped = 0;
  std::uint64_t empty = 0;
  for (const Case& entry : result.cases) {
    kept += entry.samples;
    dropped += entry.dropped;
    empty += entry.samples == 0 ? 1 : 0;
  }
  std::vector<std::string> warnings;
  if (!sampler.complete()) {
    warnings.push_back(
        fmt::format("the result is incomplete: {}{}",
                    empty > 0 && !result.drawn
                        ? fmt::format("{} of {} have no sample", empty, count_of(result.cases.size(), "case"))
                        : "it has fewer samples than it should",
                    sampler.ran_out_of_time() ? "; raise --max-time" : ""));
  }
  if (sampler.starts().fell_back()) {
    warnings.emplace_back(
        "some rank was late for too many deadlines, so the replay went on with --sync barrier. The machine "
        "is busy, or the ranks are very many. Each interval reaches down by as much as the ranks started "
        "apart");
  } else if (dropped * 4 > kept) {
    warnings.push_back(
        fmt::format("{} of {} were missed and dropped: the machine is busy. --sync barrier drops none",
                    format_count(dropped), count_of(kept + dropped, "start")));
  }
  double widest = 0;
  for (const Total& total : totals_of(result)) {
    // An experiment's own noise is in its verdict.
    if (!result.explanation || total.condition == 0)
      widest = std::fmax(widest, result.drawn ? reach_of(total.spent.time) / total.spent.time.value
                                              : reach_of(total.time) / total.time.value);
  }
  if (std::isfinite(widest) && widest > 5 * tight_reach) {
    warnings.push_back(fmt::format("the times are noisy: a total is uncertain by {}",
                                   widest > 1 ? "more than its own size" : format_percent(widest)));
  }
  return warnings;
}

std::string closing_text(const Result& result, const std::optional<Result>& application) {
  const ConditionNames& first = result.conditions[0];
  std::string text = fmt::format("Replay of {} on {}, {}: mode {}, sync {}", printable(result.trace_name),
                                 count_of(result.ranks, "rank"), count_of(result.hosts.size(), "host"),
                                 result.mode, result.sync);
  if (result.conditions.size() == 1 || result.explanation)
    text += fmt::format(", {}, arrival {}, buffers {}", first.exchange, first.arrival, first.buffers);
  text += memory_words(result);
  if (first.placement != "launched" && (result.conditions.size() == 1 || result.explanation))
    text += ", placement " + printable(first.placement);
  text += "\n\n" + (result.explanation ? explanation_text(result)
                                       : totals_text(result) + winners_text(result, advice_for));
  if (application) text += beside_application_text(*application, {result.folder, {result}});
  return text +
         (result.payload_checked ? "Payload checked: every received byte of every pattern was right.\n"
                                 : "Payload checked only for the patterns that ran, and right in those.\n") +
         whole_run_text({&result, 1});
}

}  // namespace a2av::replay
