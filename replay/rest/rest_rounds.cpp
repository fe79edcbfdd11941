#include "replay/rest/rest_rounds.hpp"

#include <algorithm>

#include "replay/rounds/case_samples.hpp"
#include "statistics/estimates.hpp"

namespace a2av::replay {
namespace {

constexpr std::size_t least_rest_rounds = 6;
constexpr std::size_t most_rest_rounds = 15;
constexpr double longest_round_s = 0.3;
/// A sender may run ahead by all of them, and the library then holds their bytes.
constexpr double most_turns = 10'000;
/// A step with less of the total keeps its last time, if one turn is longer than its part of a round.
constexpr double minor_step_share = 0.02;

double weighted_total(std::span<const StepTerms> steps, std::span<const double> seconds) {
  double total = 0;
  for (Id id = 0; id < steps.size(); ++id) total += static_cast<double>(steps[id].weight) * seconds[id];
  return total;
}

}  // namespace

std::vector<std::vector<double>> time_steps(std::span<const StepTerms> steps, const RestBench& bench,
                                            std::optional<std::uint64_t> rounds, double budget_s,
                                            double limit_s) {
  const auto time = [&](Id id, std::uint64_t turns) { return bench.time(id, turns) * steps[id].shrunk_by; };
  // The first turn makes the connections, which the application paid for once.
  std::vector<double> last;
  for (Id id = 0; id < steps.size(); ++id) {
    if (bench.elapsed() > limit_s) return {};
    last.push_back(time(id, 1));
    if (steps[id].weight > 1 && last[id] < longest_round_s) last[id] = time(id, 1);
  }
  std::vector<std::vector<double>> all;
  std::vector<double> totals;
  double now = bench.elapsed();
  const double round_s = std::clamp((budget_s - now) / (least_rest_rounds + 1), 0.0, longest_round_s);
  for (double length = now / 2; now + length <= (rounds ? limit_s : budget_s);) {
    const double total = weighted_total(steps, last);
    for (Id id = 0; id < steps.size(); ++id) {
      const auto weight = static_cast<double>(steps[id].weight);
      const double turns = round_s * weight * steps[id].shrunk_by / total;
      if (turns >= 1 || weight * last[id] >= minor_step_share * total)
        last[id] = time(id, static_cast<std::uint64_t>(std::clamp(turns, 1.0, std::min(weight, most_turns))));
    }
    all.push_back(last);
    totals.push_back(weighted_total(steps, last));
    if (all.size() >= std::min<std::uint64_t>(rounds.value_or(most_rest_rounds), most_rest_rounds) ||
        (!rounds && all.size() >= least_rest_rounds && slack_of(estimate_median(totals)) >= 0))
      break;
    length = bench.elapsed() - now;
    now += length;
  }
  if (all.empty()) all.push_back(last);
  return all;
}

}  // namespace a2av::replay
