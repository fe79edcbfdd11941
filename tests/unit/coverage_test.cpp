// How often each interval holds the truth, under each kind of noise. All have a median and a mean that are
// known.
#include <cmath>
#include <functional>

#include "analysis/compare/comparison.hpp"
#include "base/random.hpp"
#include "statistics/largest_rank.hpp"
#include "statistics/standing.hpp"
#include "tests/unit/support.hpp"
#include "trace/model/builder.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

enum class Noise { well_behaved, heavy_tails, two_states };
constexpr std::array all_noises{Noise::well_behaved, Noise::heavy_tails, Noise::two_states};

/// Its logarithm is symmetric about 0.
double noisy(Noise noise, Random& random) {
  switch (noise) {
    case Noise::well_behaved: return std::exp(0.1 * random.normal());
    case Noise::heavy_tails: return std::exp((random.below(10) == 0 ? 0.3 : 0.05) * random.normal());
    default: return std::exp(0.01 * random.normal() + (random.below(2) == 0 ? 0.1 : -0.1));
  }
}

double share_held(int trials, double truth, const std::function<Estimate()>& estimate) {
  double held = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Estimate interval = estimate();
    held += interval.low <= truth && truth <= interval.high ? 1 : 0;
  }
  return held / trials;
}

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

}  // namespace

TEST_CASE("a ratio of launches holds the truth, however few they are") {
  Random random(1);
  for (const Noise noise : all_noises) {
    for (const auto& [ours, theirs] :
         std::vector<std::pair<int, int>>{{1, 1}, {2, 2}, {3, 1}, {5, 1}, {3, 3}, {5, 5}}) {
      const auto side = [&](int count) {
        std::vector<Estimate> launches(count);
        for (Estimate& launch : launches) launch.value = launch.low = launch.high = noisy(noise, random);
        return launches;
      };
      const double held =
          share_held(5000, 1, [&, a = ours, b = theirs] { return estimate_ratio(side(a), side(b)); });
      INFO("noise " << static_cast<int>(noise) << ", " << ours << " against " << theirs << ": " << held);
      CHECK(held >= 0.93);
      if (noise == Noise::well_behaved && ours + theirs > 5) CHECK(held <= 0.99);
    }
  }
}

TEST_CASE("what the slowest of many ranks spent is held, whether one leads or all are alike") {
  Random random(2);
  const double mean = std::exp(0.1 * 0.1 / 2);
  for (const auto& [ranks, lead, trials] :
       {std::tuple(2U, 1.0, 1000), std::tuple(2U, 2.0, 1000), std::tuple(1000U, 1.0, 20)}) {
    const double held = share_held(trials, lead * mean, [&, count = ranks, factor = lead] {
      std::vector<Series> spent(count, Series(20));
      for (Series& rounds : spent) {
        for (double& round : rounds)
          round = (&rounds == &spent[0] ? factor : 1) * noisy(Noise::well_behaved, random);
      }
      return on_all_ranks(
          count, [&](Rank rank, const TakeLargest& take) { return largest_means({spent[rank]}, take)[0]; });
    });
    INFO(ranks << " ranks, of which one takes " << lead << ": " << held);
    CHECK(held >= 0.93);
    if (ranks == 2) CHECK(held <= 0.99);
  }
}

TEST_CASE("a paired ratio holds the truth while the machine drifts") {
  Random random(3);
  for (const Noise noise : all_noises) {
    const double held = share_held(500, 0.8, [&] {
      std::array<std::pair<Series, Series>, 2> ranks;
      for (int round = 0; round < 30; ++round) {
        for (auto& [before, after] : ranks) {
          before.push_back((1 + round / 10.0) * noisy(noise, random));
          after.push_back((1 + round / 10.0) * 0.8 * noisy(noise, random));
        }
      }
      return on_all_ranks(
          2, [&](Rank rank, const TakeLargest& take) { return paired_ratios({ranks[rank]}, take)[0]; });
    });
    INFO("noise " << static_cast<int>(noise) << ": " << held);
    CHECK((held >= 0.93 && held <= 0.99));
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
  Platform baseline{"a", {launch_with({{1, 0.99, 1.01}})}};
  const Platform other{"b", {launch_with({{9, 8.9, 9.1}})}};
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
