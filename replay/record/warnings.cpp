#include "replay/record/warnings.hpp"

#include "core/base/units.hpp"

namespace a2av::replay {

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
                    empty > 0 && !result.drawn()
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
      widest = std::fmax(widest, result.drawn() ? reach_of(total.spent.time) / total.spent.time.value
                                                : reach_of(total.time) / total.time.value);
  }
  if (std::isfinite(widest) && widest > 5 * tight_reach) {
    warnings.push_back(fmt::format("the times are noisy: a total is uncertain by {}",
                                   widest > 1 ? "more than its own size" : format_percent(widest)));
  }
  return warnings;
}

}  // namespace a2av::replay
