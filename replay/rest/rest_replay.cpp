#include "replay/rest/rest_replay.hpp"

#include "base/clock.hpp"
#include "experiments/rest_result.hpp"
#include "replay/plan/scatter.hpp"
#include "replay/rest/rest_rounds.hpp"
#include "replay/rest/rest_runner.hpp"
#include "statistics/estimates.hpp"

namespace a2av::replay {
namespace {

/// MPICH has only about 2,000 communicators.
constexpr Id most_splits = 900;

RestPlan distribute_rest(const std::optional<Rest>& rest, std::span<const RestStep> steps,
                         std::span<const StepTerms> terms, const Design& design, Id placement) {
  std::vector<std::string> plans;
  on_root([&] { plans = rest_plans(*rest, steps, design.placements[placement].process_of_rank); });
  const auto plan_of = [&](ProcessId process) { return std::move(plans[number_of(process)]); };
  return decode_rest_plan(scatter(own_process(), process_count(), plan_of, {send_bytes, receive_bytes}),
                          terms);
}

}  // namespace

bool replay_rest(const std::optional<Rest>& rest, const Design& design, const SamplingOptions& options,
                 const Machine& machine, const Memories& memories, Result* result) {
  std::vector<RestStep> steps;
  std::vector<StepTerms> terms;
  on_root([&] {
    if (!rest) return;
    steps = rest_steps(*rest, result->ranks);
    if (std::ranges::any_of(steps, [](const RestStep& step) { return step.split >= most_splits; })) {
      result->warnings.emplace_back("the rest is not timed: its collectives are on too many sets of ranks");
      return;
    }
    terms = terms_of(*rest, steps);
  });
  broadcast(terms);
  if (terms.empty()) return true;
  auto placements = static_cast<Id>(design.placements.size());
  broadcast(placements);
  for (Id placement = 0; placement < placements; ++placement) {
    RestRunner runner(terms, distribute_rest(rest, steps, terms, design, placement), machine, memories);
    const std::int64_t began_ns = monotonic_ns();
    const auto elapsed = [&] {
      double seconds = static_cast<double>(monotonic_ns() - began_ns) / 1e9;
      broadcast(seconds);
      return seconds;
    };
    const double budget_s = options.max_time_s / 4 / placements;
    const auto rounds =
        time_steps(terms, {[&](Id step, std::uint64_t turns) { return runner.time(step, turns); }, elapsed},
                   options.samples, budget_s, 2 * budget_s);
    if (rounds.empty()) {
      if (!is_root()) return false;
      result->rest.clear();
      result->warnings.emplace_back(
          "the rest is not timed, since it did not fit in half the time; raise --max-time, or add --no-rest");
      return false;
    }
    if (is_root())
      result->rest.push_back(
          rest_result(design.placements[placement].name, *rest, steps, rounds,
                      [](std::vector<double> series) { return estimate_median(std::move(series)); }));
  }
  return true;
}

}  // namespace a2av::replay
