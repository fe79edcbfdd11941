#include <set>

#include "replay/conductor.hpp"
#include "replay/overlap.hpp"
#include "replay/payload.hpp"
#include "replay/planner.hpp"
#include "tests/unit/support.hpp"
#include "trace/builder.hpp"

using namespace a2av;
using namespace a2av::replay;
using namespace a2av::testing;

namespace {

constexpr Event start(Id call) { return {call, false}; }
constexpr Event end(Id call) { return {call, true}; }

/// A machine on which a call takes a millisecond, with noise and missed starts as given.
struct Rehearsal {
  Rehearsal(Options given, double noise, int miss_every) : options(std::move(given)) {
    Score score{{Setting(), Setting()}, {2, 1}, {0, 1, 0}, {0, 1, 2}};
    const auto measure = [this, noise, miss_every](const Task& task) {
      tasks.push_back(task);
      const double time = 1e-3 * (1 + noise * random.uniform());
      now += 1e-3 * (task.count + (task.warm_up ? 1 : 0));
      std::vector<Measured> calls;
      for (Id i = 0; i < task.count; ++i)
        calls.push_back({{task.trial ? 9.0 : time}, ++starts % miss_every == 0});
      return calls;
    };
    conductor.emplace(
        options, score,
        Stagehands{measure, [this] { ++saves; }, [](const std::string&) {}, [this] { return now; }});
    conductor->run();
  }

  Options options;
  Random random{1};
  double now = 0;
  int starts = 0;
  int saves = 0;
  std::vector<Task> tasks;
  std::optional<Conductor> conductor;
};

Options options_with(ReplayMode mode, std::optional<std::uint64_t> samples, double max_time_s = 60) {
  Options options;
  options.mode = mode;
  options.samples = samples;
  options.max_time_s = max_time_s;
  return options;
}

}  // namespace

TEST_CASE("any wrong byte of a payload is found") {
  for (const std::size_t size : {1U, 7U, 8U, 67U}) {
    std::vector<std::byte> message(size);
    write_payload(message, payload_seed(1, 2, 3));
    CHECK(!find_wrong_byte(message, payload_seed(1, 2, 3)));
    for (const std::uint64_t other : {payload_seed(2, 1, 3), payload_seed(1, 2, 4)})
      CHECK(find_wrong_byte(message, other));
    for (std::size_t at = 0; at < size; ++at) {
      message[at] ^= std::byte{0x80};
      CHECK(find_wrong_byte(message, payload_seed(1, 2, 3)) == at);
      message[at] ^= std::byte{0x80};
    }
  }
}

TEST_CASE("the datatype widens only where int would overflow") {
  constexpr Bytes gibibyte = 1 << 30;
  CHECK(element_bytes(std::vector<Message>{{0, gibibyte, 0}, {1, gibibyte - 1, gibibyte}}) == 1);
  CHECK(element_bytes(std::vector<Message>{{0, 8, 0}, {1, 4 * gibibyte, 8}}) == 8);
  CHECK(element_bytes(std::vector<Message>{{0, 7, 0}, {1, 4 * gibibyte, 7}}) == 0);
}

TEST_CASE("the plans together are the trace, and each holds only its own rank's part") {
  CHECK(holds([]() -> std::string {
    const Trace trace = draw_trace();
    const Planner planner(trace);
    std::vector<std::vector<Cell>> sent(trace.calls.size());
    auto received = sent;
    std::size_t seats = 0;
    for (Rank rank = 0; rank < trace.ranks; ++rank) {
      const Plan plan = decode_plan(encode_plan(planner.plan_for(rank)));
      seats += plan.calls.size();
      for (const PlannedCall& call : plan.calls) {
        const PlannedCommunicator& communicator = plan.communicators[call.communicator];
        if (communicator.ranks != trace.group_of(trace.calls[call.id]) ||
            communicator.ranks[communicator.position] != rank)
          return "a seat";
        for (const Message& message : plan.kinds[call.kind].sends)
          sent[call.id].push_back({communicator.position, message.peer, message.bytes});
        for (const Message& message : plan.kinds[call.kind].receives)
          received[call.id].push_back({message.peer, communicator.position, message.bytes});
      }
    }
    for (Id call = 0; call < trace.calls.size(); ++call) {
      seats -= trace.group_of(trace.calls[call]).size();
      normalise(sent[call]);
      normalise(received[call]);
      if (sent[call] != trace.patterns[trace.calls[call].pattern].cells || received[call] != sent[call])
        return "a matrix";
    }
    return seats == 0 ? "" : "the calls";
  }));
}

TEST_CASE("overlapping calls get their own buffers, and orders that could deadlock are found") {
  Trace trace = trace_of_matrices(2, {{}, {}, {}});
  trace.orders[0] = {start(0), start(1), end(0), end(1), start(2), end(2)};
  CHECK(orders_are_safe(trace));
  CHECK(solo_calls(trace) == std::vector{false, false, true});
  CHECK(epochs_of(trace) == std::vector<Id>{0, 0, 1});
  const Plan plan = Planner(trace).plan_for(0);
  CHECK(plan.calls[0].slot != plan.calls[1].slot);
  trace.orders[0] = {start(1), end(1), start(0), end(0), start(2), end(2)};
  CHECK(!orders_are_safe(trace));
}

TEST_CASE("communicators that follow one another share one, and those that interleave do not") {
  CHECK(share_resources(std::vector<Id>{0, 1, 0, 2, no_id, 3}, std::vector<std::uint64_t>{7, 7, 7, 7, 7, 8},
                        std::vector<Id>{0, 1, 2, 3, 4, 5}) == std::vector<Id>{0, 1, 0, 1, no_id, 2});
}

TEST_CASE("a plan takes arrivals and gaps from the trace, and never a call's duration") {
  Trace trace = trace_of_matrices(2, {{}, {}});
  const auto surroundings = [&](std::int64_t duration) {
    trace.timings = {true,
                     {{0, true, true}, {2, true, true}},
                     {{0, duration},
                      {0, duration},
                      {duration + 300, duration + 900},
                      {duration + 500, 2 * duration + 900}}};
    const Surroundings second = Planner(trace).plan_for(1).calls[1].surroundings;
    return std::pair(second.arrival_ns, second.gap_ns);
  };
  CHECK(surroundings(10) == std::pair<std::int64_t, std::int64_t>(200, 500));
  CHECK(surroundings(1'000'000) == surroundings(10));
}

TEST_CASE("missed starts are dropped, counted and made up for, and the first call is kept apart") {
  const Rehearsal run(options_with(ReplayMode::patterns, 23), 0, 5);
  CHECK(run.conductor->complete());
  for (const CaseSamples& entry : run.conductor->cases()) {
    CHECK((entry.kept() == 23 && entry.dropped() > 0 && entry.first() == 9 && entry.rounds().size() >= 8));
    for (const auto& round : entry.rounds()) CHECK(median_times(round).time == 1e-3);
  }
  std::set<Id> openers;
  for (std::size_t round = 1; round < 8; ++round)
    openers.insert(run.tasks[4 * round].first * 2 + run.tasks[4 * round].setting);
  CHECK(openers.size() > 1);
}

TEST_CASE("measuring stops when the intervals are tight, or the time is spent") {
  for (const auto& [name, mode] : mode_names) {
    const Rehearsal quiet(options_with(mode, std::nullopt), 0.001, 1'000'000);
    const Rehearsal noisy(options_with(mode, std::nullopt, 1.1), 3, 1'000'000);
    CHECK((quiet.conductor->complete() && !quiet.conductor->ran_out_of_time() && quiet.now < 0.5));
    CHECK((noisy.conductor->complete() && noisy.conductor->ran_out_of_time() && noisy.now <= 1.1 &&
           noisy.saves == 1));
    CHECK(!Rehearsal(options_with(mode, 100'000, 1), 0, 1'000'000).conductor->complete());
  }
}
