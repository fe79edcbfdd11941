#include <deque>
#include <map>
#include <set>

#include "core/trace/builder.hpp"
#include "core/trace/overlap.hpp"
#include "replay/plan/launch_planner.hpp"
#include "replay/plan/scatter.hpp"
#include "replay/run/payload.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::replay;
using namespace a2av::testing;

namespace {

constexpr Event start(Id call) { return {call, false}; }
constexpr Event end(Id call) { return {call, true}; }

/// Two rounds over `count` communicators of the same two ranks, with `window` calls in flight at once.
Trace round_robin(Id count, Id window) {
  Trace trace = trace_of_matrices(2, {{{0, 1, 8}}});
  trace.communicators.assign(count, trace.communicators[0]);
  trace.calls.clear();
  for (Id call = 0; call < 2 * count; ++call)
    trace.calls.push_back({0, call % count, {.mode = Mode::nonblocking}});
  for (Id first = 0; window > 1 && first < 2 * count; first += window) {
    for (Id call = first; call < first + window; ++call) trace.orders[0].push_back(start(call));
    for (Id call = first; call < first + window; ++call) trace.orders[0].push_back(end(call));
  }
  return trace;
}

SharedCommunicators shared_in(const Trace& trace) { return share_communicators(trace, epochs_of(trace)); }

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

TEST_CASE("the plans together are the trace, and each holds only its own rank's part") {
  CHECK(holds([]() -> std::string {
    const Trace trace = draw_trace();
    const Planner planner(trace);
    std::vector<std::vector<Cell>> sent(trace.calls.size());
    auto received = sent;
    std::size_t parts = 0;
    std::map<Id, Id> colours;
    for (Rank rank = 0; rank < trace.ranks; ++rank) {
      const Plan plan = decode_plan(encode_plan(planner.plan_for(rank)));
      parts += plan.calls.size();
      for (const PlannedCall& call : plan.calls) {
        const PlannedCommunicator& communicator = plan.communicators[call.communicator];
        if (trace.group_of(trace.calls[call.id])[communicator.position] != rank) return "a position";
        if (colours.try_emplace(call.id, communicator.colour).first->second != communicator.colour)
          return "a colour";
        if (std::ranges::count(plan.communicators, communicator.split, &PlannedCommunicator::split) != 1)
          return "a split";
        for (const Message& message : plan.kinds[call.kind].sends)
          sent[call.id].push_back({communicator.position, message.peer, message.bytes});
        for (const Message& message : plan.kinds[call.kind].receives)
          received[call.id].push_back({message.peer, communicator.position, message.bytes});
      }
    }
    for (Id call = 0; call < trace.calls.size(); ++call) {
      parts -= trace.group_of(trace.calls[call]).size();
      normalise(sent[call]);
      normalise(received[call]);
      if (sent[call] != trace.patterns[trace.calls[call].pattern].cells || received[call] != sent[call])
        return "a matrix";
    }
    return parts == 0 ? "" : "the calls";
  }));
}

TEST_CASE("overlapping calls get their own buffers, and orders that could deadlock are found") {
  Trace trace = trace_of_matrices(2, {{}, {}, {}});
  trace.orders[0] = {start(0), start(1), end(0), end(1), start(2), end(2)};
  CHECK(orders_are_safe(trace));
  CHECK(overlaps_of(trace, epochs_of(trace)) == std::vector{Overlap::pipelined, Overlap::none});
  trace.orders[1] = trace.orders[0];
  CHECK(overlaps_of(trace, epochs_of(trace)) == std::vector{Overlap::window, Overlap::none});
  CHECK(epochs_of(trace) == std::vector<Id>{0, 0, 1});
  const Plan plan = Planner(trace).plan_for(0);
  CHECK(plan.calls[0].slot != plan.calls[1].slot);
  trace.orders.erase(1);
  trace.orders[0] = {start(1), end(1), start(0), end(0), start(2), end(2)};
  CHECK(!orders_are_safe(trace));
}

TEST_CASE("things that follow one another share a resource, and those that interleave do not") {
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
    return std::pair(second.arrival_ns, second.before_start_ns);
  };
  CHECK(surroundings(10) == std::pair<std::int64_t, std::int64_t>(200, 500));
  CHECK(surroundings(1'000'000) == surroundings(10));
}

TEST_CASE("communicators with equal members are one, unless their calls overlap") {
  CHECK(shared_in(round_robin(5000, 1)).built.size() == 1);
  const SharedCommunicators shared = shared_in(round_robin(5000, 4));
  CHECK(shared.built.size() == 4);
  CHECK(std::set(shared.of_call.end() - 4, shared.of_call.end()).size() == 4);
  CHECK(contains(error_of([] { shared_in(round_robin(1000, 1000)); }), "--mode patterns"));
}

TEST_CASE("a persistent request stays on its communicator") {
  const Id window = GENERATE(1, 2);
  Trace trace = round_robin(6, window);
  for (Call& call : trace.calls)
    call = {0, call.communicator, {.mode = Mode::persistent}, no_id, call.communicator};
  const SharedCommunicators shared = shared_in(trace);
  CHECK(std::ranges::equal(std::span(shared.of_call).first(6), std::span(shared.of_call).last(6)));
  CHECK(shared.built.size() == (window == 1 ? 1 : 6));
}

TEST_CASE("the graphs of neighbor count against the communicators") {
  const SharedCommunicators shared = shared_in(round_robin(100, 100));
  CHECK(exchanges_to_keep(shared, 1, false) == 128);
  CHECK(exchanges_to_keep(shared, 1, true) == 17);
  CHECK(exchanges_to_keep(shared, 9, true) == 1);
  CHECK(contains(error_of([&] { exchanges_to_keep(shared, 10, false); }), "fewer placements"));
}

TEST_CASE("a process gets the plan of the rank that it plays, whose size does not grow with the group") {
  const auto plan_bytes = [](Rank ranks) {
    const Trace trace = trace_of_matrices(ranks, {{{0, 1, 10}}});
    Design design;
    Permutation& turned =
        design.placements.emplace_back(Permutation{"turned", std::vector<HostId>(ranks), {}, {}});
    for (Rank rank = 0; rank < ranks; ++rank) turned.process_of_rank.push_back(ProcessId{(rank + 2) % ranks});
    design.add({}, "together");
    LaunchPlanner planner(trace, design);
    const Plan plan = planner.plan_for(0, ProcessId{2});
    CHECK(plan.rank == 0);
    CHECK(plan.communicators[0].position == 0);
    CHECK(plan.kinds[0].sends == std::vector<Message>{{1, 10, 0}});
    CHECK(planner.rank_figures(0)[0].process == ProcessId{2});
    return encode_plan(plan).size();
  };
  CHECK(plan_bytes(3) == plan_bytes(100'000));
}

TEST_CASE("a scatter gives each process its own bytes, over a logarithmic number of links") {
  const Id processes = GENERATE(1, 2, 3, 8, 13, 1000);
  const std::size_t chunk_bytes = GENERATE(1, 40, 1 << 20);
  const auto bytes_for = [](ProcessId process) {
    return std::string(number_of(process) % 5, 'a') +
           (number_of(process) % 7 == 3 ? "" : std::to_string(number_of(process)));
  };
  std::map<std::pair<ProcessId, ProcessId>, std::deque<std::string>> in_flight;
  std::vector<int> steps(processes);  // until it has its bytes, and then until it has passed the others' on
  for (Id number = 0; number < processes; ++number) {
    const ProcessId own{number};
    const auto send = [&](ProcessId to, std::string_view bytes) {
      in_flight[{own, to}].emplace_back(bytes);
      steps[number_of(to)] = ++steps[number];
    };
    const auto receive = [&](ProcessId from) {
      std::deque<std::string>& queue = in_flight.at({from, own});
      std::string bytes = queue.at(0);
      queue.pop_front();
      return bytes;
    };
    REQUIRE(scatter(own, processes, bytes_for, {send, receive}, chunk_bytes) == bytes_for(own));
  }
  CHECK(std::ranges::all_of(in_flight, [](const auto& link) { return link.second.empty(); }));
  if (chunk_bytes == 1 << 20) CHECK(std::ranges::max(steps) == std::ceil(std::log2(processes)));
}
