// How often each interval holds the truth, under each kind of noise.
#include <cmath>
#include <functional>

#include "analysis/compare/comparison.hpp"
#include "analysis/series/scaling.hpp"
#include "analysis/statistics/cases.hpp"
#include "analysis/statistics/largest_rank.hpp"
#include "analysis/statistics/standing.hpp"
#include "core/base/random.hpp"
#include "core/trace/builder.hpp"
#include "tests/unit/support.hpp"
#include "tools/tuning/confirmation.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

enum class Noise { well_behaved, heavy_tails, two_states, drift };

/// Factors whose logarithm is symmetric about 0, so that their median is 1.
struct NoisyMachine {
  /// The one at that place among `count` that follow each other.
  double factor(int place, int count) {
    switch (noise) {
      case Noise::well_behaved: return std::exp(0.1 * random.normal());
      case Noise::heavy_tails: return std::exp((random.below(10) == 0 ? 0.3 : 0.05) * random.normal());
      case Noise::two_states: return std::exp(0.01 * random.normal() + (random.below(2) == 0 ? 0.1 : -0.1));
      default: return std::exp(0.05 * random.normal() + 0.2 * ((place + 0.5) / count - 0.5));
    }
  }

  [[nodiscard]] double mean() const {
    const auto of_normal = [](double deviation) { return std::exp(deviation * deviation / 2); };
    switch (noise) {
      case Noise::well_behaved: return of_normal(0.1);
      case Noise::heavy_tails: return 0.1 * of_normal(0.3) + 0.9 * of_normal(0.05);
      case Noise::two_states: return of_normal(0.01) * std::cosh(0.1);
      default: return of_normal(0.05) * std::sinh(0.1) / 0.1;
    }
  }

  Noise noise;
  Random random{1};
};

Result launch_with(std::vector<Estimate> times) {
  std::vector<std::vector<Cell>> matrices;
  while (matrices.size() < times.size()) matrices.push_back({{0, 1, 1 + matrices.size()}});
  Result result = result_for(trace_of_matrices(2, matrices), "t");
  result.complete = true;
  result.conditions = {{"alltoallv", "launched", "together", "rewritten"}};
  for (Id id = 0; id < times.size(); ++id)
    result.cases.push_back({id, "MPI_Alltoallv", 1, 0, 100, 0, times[id]});
  return result;
}

/// As if each rank called `work` at the same time. It is called again until all its questions have been
/// answered.
template <class Work>
auto on_all_ranks(Rank ranks, Work work) {
  std::vector<std::vector<double>> answers;
  while (true) {
    const std::size_t known = answers.size();
    decltype(work(0, TakeLargest())) result;
    for (Rank rank = 0; rank < ranks && (rank == 0 || answers.size() > known); ++rank) {
      std::size_t question = 0;
      result = work(rank, [&](std::vector<double>& own) {
        if (question == answers.size() && question == known) answers.push_back(own);
        for (std::size_t i = 0; question == known && i < own.size(); ++i)
          answers[known][i] = std::max(answers[known][i], own[i]);
        if (question < known) own = answers[question];
        ++question;
      });
    }
    if (answers.size() == known) return result;
  }
}

/// Each of 30 rounds has a mood, which its samples share.
Estimate case_median(NoisyMachine& machine) {
  Rounds rounds(30);
  for (int round = 0; auto& samples : rounds) {
    const double mood = machine.factor(round++, 30);
    while (samples.size() < 5) samples.push_back({mood * std::exp(0.02 * machine.random.normal())});
  }
  Case entry;
  summarise(entry, rounds, 0);
  return entry.time;
}

Estimate total_of_cases(NoisyMachine& machine, std::size_t cases) {
  std::vector<Estimate> times;
  while (times.size() < cases) times.push_back(case_median(machine));
  return condition_totals(launch_with(times))[0];
}

/// Over its true value. Rank 0 spends `lead` times as much as the others.
Estimate spent(NoisyMachine& machine, Rank ranks, double lead) {
  std::vector<Series> all(ranks);
  for (Series& rounds : all) {
    for (int round = 0; round < 20; ++round)
      rounds.push_back(machine.factor(round, 20) / machine.mean() / (&rounds == &all[0] ? 1 : lead));
  }
  return on_all_ranks(
      ranks, [&](Rank rank, const TakeLargest& take) { return largest_means({all[rank]}, take)[0]; });
}

/// Both conditions also slow down fourfold as the rounds go by.
Estimate saving(NoisyMachine& machine, Rank ranks) {
  std::vector<std::pair<Series, Series>> all(ranks);
  for (int round = 0; round < 30; ++round) {
    for (auto& [before, after] : all) {
      before.push_back((1 + round / 10.0) * machine.factor(round, 30));
      after.push_back((1 + round / 10.0) * machine.factor(round, 30));
    }
  }
  return on_all_ranks(
      ranks, [&](Rank rank, const TakeLargest& take) { return paired_ratios({all[rank]}, take)[0]; });
}

/// Launches that are sure of themselves. A drift is within them: one between two platforms is a difference.
Platform launches(NoisyMachine& machine, int count, Rank more_ranks = 1) {
  static const Result like = launch_with({{1}});
  std::vector<Result> all(count, like);
  for (int place = 0; place < count; ++place) {
    const double seconds = machine.factor(place, count) / more_ranks;
    all[place].cases[0].time = {seconds, seconds, seconds};
    all[place].ranks *= more_ranks;
  }
  return platform_of("p", std::move(all));
}

Estimate compared(NoisyMachine& machine, int ours, int theirs) {
  const Platform baseline = launches(machine, ours);
  return compare(baseline, launches(machine, theirs), std::nullopt, 0.05).total.ratio;
}

/// Like the middle one of the seven before it.
Estimate newest_night(NoisyMachine& machine) {
  std::vector<Estimate> nights = launches(machine, 7).launch_totals;
  nights.push_back(launches(machine, 1).launch_totals[0]);
  return against_the_past(nights, {}, 0.05).back().ratio;
}

Estimate efficiency(NoisyMachine& machine) {
  const Platform small = launches(machine, 5);
  const Platform large = launches(machine, 5, 2);
  return scaling_curve({&small, &large}).points[1].efficiency;
}

Estimate confirmed(NoisyMachine& machine, int pairs) {
  tuning::Confirmation runs;
  for (int pair = 0; pair < pairs; ++pair) {
    runs.with.push_back({machine.factor(2 * pair, 2 * pairs)});
    runs.without.push_back({machine.factor(2 * pair + 1, 2 * pairs)});
  }
  tuning::judge(runs);
  return runs.run.ratio;
}

/// A replay that takes 2 there and 1 here.
Estimate added_time(NoisyMachine& machine) {
  const Estimate here = across_launches(launches(machine, 5).launch_totals);
  const auto [value, low, high] = across_launches(launches(machine, 5).launch_totals);
  return difference_of({2 * value, 2 * low, 2 * high}, here);
}

struct PrintedInterval {
  std::string name;
  std::function<Estimate(NoisyMachine&)> estimate;  ///< of a figure that is truly 1
  bool cautious = false;                            ///< it is meant to be wider than 95% needs
  int trials = 1000;
  double truth = 1;
};

const std::vector<PrintedInterval>& printed_intervals() {
  static const std::vector<PrintedInterval> all{
      {"a case", case_median},
      {"the total of 4 cases", [](auto& machine) { return total_of_cases(machine, 4); }, true, 200, 4},
      {"spent, 2 ranks alike", [](auto& machine) { return spent(machine, 2, 1); }},
      {"spent, one of 2 ranks leads", [](auto& machine) { return spent(machine, 2, 2); }},
      {"spent, 1,000 ranks alike", [](auto& machine) { return spent(machine, 1000, 1); }, true, 15},
      {"a saving, 2 ranks", [](auto& machine) { return saving(machine, 2); }},
      {"a saving, 1,000 ranks", [](auto& machine) { return saving(machine, 1000); }, true, 15},
      {"the total of 2 launches", [](auto& machine) { return launches(machine, 2).total; }, true},
      {"the total of 5 launches", [](auto& machine) { return launches(machine, 5).total; }},
      {"1 launch against 1", [](auto& machine) { return compared(machine, 1, 1); }, true, 200},
      {"2 launches against 2", [](auto& machine) { return compared(machine, 2, 2); }, true, 200},
      {"3 launches against 1", [](auto& machine) { return compared(machine, 3, 1); }, true},
      {"5 launches against 1", [](auto& machine) { return compared(machine, 5, 1); }},
      {"3 launches against 3", [](auto& machine) { return compared(machine, 3, 3); }},
      {"5 launches against 5", [](auto& machine) { return compared(machine, 5, 5); }},
      {"the time that a platform adds", added_time},
      {"a trend's newest", newest_night, false, 4000},
      {"a scaling efficiency", efficiency},
      {"a confirmation of 3 pairs", [](auto& machine) { return confirmed(machine, 3); }},
      {"a confirmation of 6 pairs", [](auto& machine) { return confirmed(machine, 6); }},
      {"a confirmation of 8 pairs", [](auto& machine) { return confirmed(machine, 8); }, true}};
  return all;
}

}  // namespace

TEST_CASE("each interval holds the truth 93 to 99 times in 100", "[long]") {
  for (const auto& [name, estimate, cautious, trials, truth] : printed_intervals()) {
    for (const Noise noise : {Noise::well_behaved, Noise::heavy_tails, Noise::two_states, Noise::drift}) {
      NoisyMachine machine{noise};
      double held = 0;
      for (int trial = 0; trial < trials; ++trial) {
        const Estimate interval = estimate(machine);
        held += interval.low <= truth && truth <= interval.high ? 1.0 / trials : 0;
      }
      INFO(name << ", noise " << static_cast<int>(noise) << ": " << held);
      CHECK(held >= 0.93);
      if (noise == Noise::well_behaved && !cautious) CHECK(held <= 0.99);
    }
  }
}

TEST_CASE("a saving is clear although the ranks take turns to be held up") {
  const Estimate ratio = on_all_ranks(2, [](Rank rank, const TakeLargest& take) {
    std::pair<Series, Series> rounds;
    for (Rank round = 0; round < 12; ++round) {
      rounds.first.push_back(rank == 0 || round % 3 != 0 ? 32 : 4);
      rounds.second.push_back(rank == 0 ? 8 : 2);
    }
    return paired_ratios({rounds}, take)[0];
  });
  CHECK(std::array{ratio.value, ratio.low, ratio.high} == std::array{0.25, 0.25, 0.25});
}

TEST_CASE("a lopsided interval stays so, and a few tiny cases do not spoil a total") {
  const Estimate ratio = ratio_of_estimates({1, 0.99, 1.01}, {1.8, 1.7, 17});
  CHECK((ratio.low > 1.65 && ratio.high > 17));
  const Estimate total = condition_totals(launch_with({{100, 97, 108}, {2, 0.01, 900}, {1}}))[0];
  CHECK((total.low > 97 && total.high < 116));
  CHECK(std::isnan(condition_totals(launch_with({{100}, {2, 1.9, 2.1}}))[0].low));
}

TEST_CASE("a case with a borrowed interval gets no verdict") {
  Platform baseline = platform_of("a", {launch_with({{1, 0.99, 1.01}})});
  const Platform other = platform_of("b", {launch_with({{9, 8.9, 9.1}})});
  CHECK(compare(baseline, other, std::nullopt, 0.05).cases[0].ratio.verdict == Verdict::slower);
  baseline.launches[0].cases[0].samples = 1;
  baseline.launches[0].cases[0].cohort = 0;
  CHECK(compare(baseline, other, std::nullopt, 0.05).cases[0].ratio.verdict == Verdict::inconclusive);
}

TEST_CASE("two launches that happen to agree do not make a narrow interval") {
  const Estimate two = across_launches(std::vector<Estimate>{{493.8}, {494.2}});
  CHECK((two.low < 400 && two.high > 600));
}

TEST_CASE("a slow slide does not become the usual") {
  std::vector<Estimate> nights;
  for (int night = 0; night < 100; ++night) nights.push_back({std::pow(1.005, night)});
  CHECK(against_the_past(nights, {}, 0.05).back().verdict == Verdict::slower);
}
