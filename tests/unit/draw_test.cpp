#include <numeric>
#include <set>

#include "analysis/explain/outcomes.hpp"
#include "analysis/statistics/cohort_estimates.hpp"
#include "core/trace/builder.hpp"
#include "replay/rounds/sampler.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::replay;
using namespace a2av::testing;

namespace {

void alone(std::vector<double>& /*figures*/) {}

/// Distinct matrices that grow fourfold over the run. Every third is tiny, and one in 200 has a late rank.
struct DriftingRun {
  explicit DriftingRun(Id calls) {
    std::vector<std::vector<Cell>> matrices;
    for (Id call = 0; call < calls; ++call)
      matrices.push_back(
          {{0, 1, call % 3 == 0 ? 64 : 20'000 + Bytes{60'000} * call / calls}, {1, 0, call + 1}});
    trace = trace_of_matrices(2, matrices);
    trace.timings.timestamps = true;
    for (Id call = 0; call < calls; ++call) {
      const auto bytes = static_cast<std::int64_t>(bytes_of(matrices[call]));
      const std::int64_t late_ns = call % 200 == 77 ? 2'000'000 : 0;
      const std::int64_t start_ns = std::int64_t{call} * 3'000'000;
      trace.timings.calls.push_back({2 * std::uint64_t{call}, true, true});
      trace.timings.spans.push_back({start_ns, start_ns + late_ns + 1'000 + bytes / 5});
      trace.timings.spans.push_back({start_ns + late_ns, start_ns + late_ns + 1'000 + bytes / 5});
      // The platform of the replay has ten times the latency, and half the bandwidth.
      const std::int64_t replayed_ns = late_ns + 10'000 + 2 * bytes / 5;
      seconds.push_back(static_cast<double>(replayed_ns) / 1e9);
    }
    list = {{}, std::vector<std::uint64_t>(calls, 1), whole_group(calls), whole_group(calls)};
    list.draw.emplace(trace, kinds_of(trace), list.epochs);
  }

  [[nodiscard]] double truth() const { return std::accumulate(seconds.begin(), seconds.end(), 0.0); }

  Trace trace;
  std::vector<double> seconds;
  CaseList list;
};

/// Replays it on a clock of its own. Under each condition a call takes that many times as long, and 30%
/// noise.
struct DrawnReplay final : SamplerHooks {
  DrawnReplay(const DriftingRun& drifting, const SamplingOptions& options, std::vector<double> by_condition,
              double speed = 1)
      : run(drifting),
        factors(std::move(by_condition)),
        conditions(factors.size()),
        sums(conditions, 1),
        rounds(factors.size()),
        noise(options.seed + 1'000'000) {
    for (double& factor : factors) factor /= speed;
    for (Id id = 1; id < factors.size(); ++id) conditions[id].against = 0;
    CaseList list = run.list;
    list.conditions = conditions;
    sampler.emplace(options, std::move(list), StartPolicy(Sync::barrier, false), *this);
    sampler->run();
    estimates = sums.estimates(sampler->whole_rounds(), alone);
  }

  std::vector<Measured> measure(const Task& task) override {
    std::vector<Measured> calls;
    double spent = 0;
    for (Id i = 0; i < task.count; ++i) {
      const Id call = task.type == Task::Type::run_calls ? task.first + i : task.first;
      calls.push_back(
          {{run.seconds[call] * factors[task.condition] * std::exp(0.3 * noise.normal() - 0.045)}});
      spent += calls.back().times.time;
      if (task.weight > 0) timed.push_back(call);
    }
    now += spent;
    rounds[task.condition] = task.round;
    sums.add(task, {spent, spent});
    return calls;
  }
  RoundEstimates estimate(Id whole) override { return sums.estimates(whole, alone); }
  double elapsed() override { return now; }
  void save() override {}

  const DriftingRun& run;
  std::vector<double> factors;
  std::vector<Condition> conditions;
  RoundSums sums;
  std::vector<Id> rounds;
  Random noise;
  double now = 0;
  std::vector<Id> timed;
  std::optional<Sampler> sampler;
  RoundEstimates estimates;
};

}  // namespace

TEST_CASE("the interval of what drawn calls spent holds the truth 93 to 97 times in 100") {
  const DriftingRun run(2'000);
  int covered = 0;
  double mean = 0;
  for (std::uint64_t seed = 1; seed <= 600; ++seed) {
    const DrawnReplay replay(run, {.max_time_s = 0.08, .seed = seed}, {1});
    const Estimate spent = replay.estimates.spent[0].time;
    REQUIRE(replay.now < 0.085);
    covered += spent.low <= run.truth() && run.truth() <= spent.high ? 1 : 0;
    mean += spent.value / 600;
  }
  CHECK(covered >= 558);
  CHECK(covered <= 582);
  CHECK(near(mean, run.truth(), 0.01));
}

TEST_CASE("the calls that are drawn depend on the trace and the seed, and not on the platform") {
  const DriftingRun run(2'000);
  const DrawnReplay slow(run, {.max_time_s = 0.05}, {1});
  const DrawnReplay quick(run, {.max_time_s = 0.05}, {1}, 3);
  REQUIRE(quick.timed.size() > 2 * slow.timed.size());
  CHECK(std::equal(slow.timed.begin(), slow.timed.end(), quick.timed.begin()));
  CHECK(DrawnReplay(run, {.max_time_s = 0.05, .seed = 2}, {1}).timed != slow.timed);
  std::set<Id> tenths;
  for (const Id call : slow.timed) tenths.insert(call / 200);
  CHECK(tenths.size() == 10);
}

TEST_CASE("calls that came close together are drawn in long stretches") {
  DriftingRun run(40'000);
  const auto longest = [&] {
    Random random(1);
    const Draw draw(run.trace, kinds_of(run.trace), run.list.epochs);
    return std::ranges::max(draw.next_round(random), {}, &Stretch::count).count;
  };
  CHECK(longest() == 4);
  for (std::size_t i = 0; i < run.trace.timings.spans.size(); ++i) {
    const auto enter_ns = static_cast<std::int64_t>(i / 2) * 20'000;
    run.trace.timings.spans[i] = {enter_ns, enter_ns + 10'000};
  }
  CHECK(longest() == 50);
}

TEST_CASE("a trace is passed through whole if that fits, and otherwise drawn from") {
  const DriftingRun run(2'000);
  const DrawnReplay whole(run, {.mode = ReplayMode::trace, .max_time_s = 10 * run.truth()}, {1});
  CHECK(whole.sampler->draw() == nullptr);
  CHECK(near(whole.estimates.spent[0].time.value, run.truth(), 0.05));
  const DrawnReplay hurried(run, {.mode = ReplayMode::trace, .max_time_s = 1.5 * run.truth()}, {1});
  CHECK(hurried.sampler->draw() != nullptr);
  CHECK(hurried.sampler->complete());
  CHECK(near(hurried.estimates.spent[0].time.value, run.truth(), 0.1));
}

TEST_CASE("paired experiments stop one by one, as they are decided") {
  const DriftingRun run(2'000);
  const DrawnReplay replay(run, {.max_time_s = 600}, {1, 0.3, 0.95, 1, 3});
  CHECK_FALSE(replay.sampler->ran_out_of_time());
  const std::vector<Estimate>& ratios = replay.estimates.ratios;
  for (const auto& [id, truth] :
       {std::pair(1, 0.3), std::pair(2, 0.95), std::pair(3, 1.0), std::pair(4, 3.0)}) {
    CHECK(is_decided(ratios[id]));
    CHECK(near(ratios[id].value, truth, 0.04));
  }
  CHECK(replay.rounds[2] > 2 * replay.rounds[1]);
  CHECK(replay.rounds[0] == replay.rounds[2]);
}

TEST_CASE(
    "a kind that stops early keeps its part in what was spent, and a round that is cut short has none") {
  const std::vector<Condition> conditions(1);
  RoundSums sums(conditions, 1);
  for (Id round = 1; round <= 9; ++round) {
    if (round <= 2)
      sums.add({.type = Task::Type::repeat_kind, .first = 0, .round = round, .weight = 10}, {1.0 + round, 1});
    sums.add({.type = Task::Type::repeat_kind, .first = 1, .round = round, .weight = 1},
             {round == 9 ? 1000.0 : 4, 4});
  }
  const Spent spent = sums.estimates(8, alone).spent[0];
  CHECK(near(spent.time.value, 29));
  CHECK(near(spent.transfer, 14));
  CHECK((spent.time.low < 24 && spent.time.high > 34));
  CHECK(std::isnan(sums.estimates(0, alone).spent[0].time.value));
}

TEST_CASE("a case without samples gets the mean of its own cohort under its own condition") {
  std::vector<Case> cases;
  const auto add = [&](Id cohort, Id condition, std::uint64_t samples, Estimate time) {
    cases.push_back({.form = "", .condition = condition, .samples = samples, .time = time, .cohort = cohort});
  };
  add(0, 0, 1, {2});
  add(0, 0, 9, {4, 3.9, 4.1});
  add(0, 0, 0, {});
  add(0, 1, 1, {50});
  add(1, 0, 0, {});
  add(1, 0, 0, {});
  cases[4].first = 7;
  estimate_from_cohorts(cases);
  CHECK(cases[2].time.value == 3);
  CHECK(cases[2].samples == 0);
  CHECK((cases[0].time.value == 2 && cases[0].time.low < 2));
  CHECK(cases[1].time.low == 3.9);
  CHECK(cases[5].time.value == 7);
}
