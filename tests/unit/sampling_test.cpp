#include <set>

#include "replay/rounds/sampler.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::replay;
using namespace a2av::testing;

namespace {

struct FakeMachine {
  double call_s = 1e-3;  ///< the median
  double noise = 0;      ///< of the logarithm
  /// How far apart the ranks start a call.
  std::function<double(Random&)> skew_s = [](Random&) { return 0; };
  std::optional<Sync> sync{};
  double held_up_s = 0;  ///< before each call but those of the trial
};

/// Samples three calls of two kinds under two conditions, on a clock of its own.
struct FakeRun final : SamplerHooks {
  FakeRun(const SamplingOptions& options, FakeMachine fake) : machine(std::move(fake)), random(options.seed) {
    sampler.emplace(options, CaseList{{Condition(), Condition()}, {2, 1}, {0, 1, 0}, {0, 1, 2}},
                    StartPolicy(machine.sync, false), *this);
    sampler->run();
  }

  std::vector<Measured> measure(const Task& task) override {
    tasks.push_back(task);
    now += (machine.call_s + (task.trial ? 0 : machine.held_up_s)) * (task.count + (task.warm_up ? 1 : 0));
    std::vector<Measured> calls;
    for (Id i = 0; i < task.count; ++i) {
      const double skew_s = machine.skew_s(random);
      calls.push_back(judge(
          task.start,
          {task.trial ? 9.0 : machine.call_s * std::exp(machine.noise * random.normal()) + skew_s}, skew_s));
    }
    return calls;
  }
  RoundEstimates estimate(Id /*rounds*/) override { return {}; }
  double elapsed() override { return now; }
  void save() override { ++saves; }

  [[nodiscard]] Case case_at(Id id) const {
    Case entry;
    sampler->cases()[id].summarise(entry, true, 0);
    return entry;
  }

  /// Of the three calls under the first condition.
  [[nodiscard]] Estimate total() const {
    return total_of(std::vector<Group>{{0}},
                    std::vector<WeightedTime>{{0, 2, case_at(0).time}, {0, 1, case_at(2).time}});
  }

  FakeMachine machine;
  Random random;
  double now = 0;
  int saves = 0;
  std::vector<Task> tasks;
  std::optional<Sampler> sampler;
};

/// Each of 10,000 ranks is interrupted at one start in 1,000, for 5 to 100 us.
double skew_of_many_ranks(Random& random) {
  const auto ranks_to_next = [&] { return std::log(1 - random.uniform()) / std::log(1 - 0.001); };
  double skew_s = 0;
  for (double rank = ranks_to_next(); rank < 10'000; rank += ranks_to_next())
    skew_s = std::max(skew_s, 5e-6 + 95e-6 * random.uniform());
  return skew_s;
}

}  // namespace

TEST_CASE("missed starts are dropped, counted and made up for, and the first call is kept apart") {
  int starts = 0;
  const FakeRun run({.samples = 23}, {.skew_s = [&](Random&) { return ++starts % 5 == 0 ? 1e-3 : 0; }});
  CHECK(run.sampler->complete());
  std::uint64_t dropped = 0;
  for (Id id = 0; id < 4; ++id) {
    const Case entry = run.case_at(id);
    CHECK(entry.samples == 23);
    CHECK(entry.first == 9);
    CHECK(entry.time.high == 1e-3);
    dropped += entry.dropped;
  }
  CHECK(dropped == static_cast<std::uint64_t>(starts / 5));
  std::set<Id> openers;
  for (std::size_t round = 1; round < 8; ++round)
    openers.insert(run.tasks[4 * round].first * 2 + run.tasks[4 * round].condition);
  CHECK(openers.size() > 1);
}

TEST_CASE("measuring stops when the intervals are tight, or the time is spent") {
  const ReplayMode mode = GENERATE(ReplayMode::patterns, ReplayMode::trace);
  const FakeRun quiet({mode}, {.noise = 0.001});
  CHECK(quiet.sampler->complete());
  CHECK_FALSE(quiet.sampler->ran_out_of_time());
  CHECK(quiet.now < 0.5);
  const FakeRun noisy({.mode = mode, .max_time_s = 1.1}, {.noise = 1});
  CHECK(noisy.sampler->complete());
  CHECK(noisy.sampler->ran_out_of_time());
  CHECK(noisy.now <= 1.1);
  CHECK(noisy.saves == 1);
  CHECK_FALSE(FakeRun({mode, 100'000, 1}, {}).sampler->complete());
}

TEST_CASE("lateness is judged against the call's own length") {
  const StartRule rule = StartPolicy(std::nullopt, false).rule();
  CHECK_FALSE(judge(rule, {2e-6}, 0.9e-6).missed);
  CHECK(judge(rule, {100e-6}, 10e-6).missed);
  CHECK_FALSE(judge(rule, {10e-3}, 10e-6).missed);
  CHECK(judge(rule, {10e-3}, 10e-6).doubt_s == 10e-6);
  CHECK(judge(StartPolicy(Sync::barrier, false).rule(), {100e-6}, 90e-6).doubt_s == 0);
}

TEST_CASE("where some rank is always late, the total's interval still holds the truth") {
  const ReplayMode mode = GENERATE(ReplayMode::patterns, ReplayMode::trace);
  const double call_s = GENERATE(20e-3, 2e-3, 100e-6);
  int covered = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const FakeRun run({mode, 30, 60, seed}, {call_s, 0.02, skew_of_many_ranks});
    REQUIRE(run.sampler->complete());
    REQUIRE(run.sampler->starts().fell_back() == (call_s < 1e-3));
    const Estimate total = run.total();
    REQUIRE(total.high - total.low < 3 * (100e-6 + 0.06 * call_s));
    covered += total.low <= 3 * call_s && 3 * call_s <= total.high ? 1 : 0;
  }
  CHECK(covered >= 38);
}

TEST_CASE("a clock that was asked for is kept, and missed starts then stand in for samples") {
  const FakeRun run({.max_time_s = 0.1}, {100e-6, 0.02, skew_of_many_ranks, Sync::clock});
  CHECK(run.sampler->starts().rule().sync == Sync::clock);
  CHECK_FALSE(run.sampler->complete());
  CHECK(run.total().low < 305e-6);
  CHECK(run.total().high > 300e-6);
}

TEST_CASE("a call that misses every start gets its sample in the last pass that fits") {
  // Of the three calls in a pass, the second is late. That is too few misses to leave the clock.
  int starts = 0;
  const auto second_is_late = [&](Random&) { return starts++ % 3 == 1 ? 1.0 : 0; };
  const bool chosen = GENERATE(false, true);
  const FakeRun run({ReplayMode::trace, 2, 33},
                    {1, 0, second_is_late, chosen ? std::optional(Sync::clock) : std::nullopt});
  CHECK(run.sampler->complete() == !chosen);
  CHECK(run.sampler->starts().fell_back() == !chosen);
  CHECK(run.sampler->whole_rounds() == 4);
  for (const Task& task : run.tasks)
    CHECK((task.start.sync == Sync::barrier) == (!chosen && task.round == 4));
}

TEST_CASE("each case has samples although the calls turn slow after their trial") {
  const FakeRun run({.max_time_s = 0.5}, {.call_s = 1e-6, .held_up_s = 0.01});
  CHECK(run.sampler->complete());
}
