#include <sys/mman.h>

#include "capture/log/budget.hpp"
#include "probes/buffer_probe.hpp"
#include "replay/plan/planner.hpp"
#include "tests/unit/support.hpp"
#include "trace/file/trace_file.hpp"
#include "trace/model/builder.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

State state_in(Location location, std::int32_t coldness) {
  return {{2, {location, Location::undetermined}, Pages::huge, true, 4095},
          {1, {Location::core}},
          {coldness, 7, 9}};
}

/// Calls of one pattern on one rank, from these sites.
Trace timed_calls(const std::vector<Id>& sites) {
  Trace trace = trace_of_matrices(1, {{{0, 0, 1 << 20}}});
  trace.sites.resize(2);
  trace.calls.clear();
  trace.timings.timestamps = true;
  for (const Id site : sites) {
    const auto enter_ns = static_cast<std::int64_t>(1000 * (trace.calls.size() + 1));
    trace.timings.calls.push_back({trace.calls.size(), true, true});
    trace.timings.spans.push_back({enter_ns, enter_ns + 10});
    trace.calls.push_back({.site = site});
  }
  return trace;
}

}  // namespace

TEST_CASE("a budget keeps work to its share, and saves only so much") {
  capture::Budget budget(0, 500);
  std::int64_t spent_ns = 0;
  for (std::int64_t now_ns = 0; now_ns < 10'000'000'000; now_ns += 30'000) {
    if (!budget.allows(now_ns)) continue;
    budget.charge(now_ns, 2000);
    spent_ns += 2000;
  }
  CHECK(near(static_cast<double>(spent_ns), 20'000'000 + capture::Budget::advance_ns, 0.001));
  CHECK(budget.left_ns(1'000'000'000'000) == capture::Budget::most_saved_ns);
}

TEST_CASE("a probe tells unmapped pages, and leaves alone those that may not be read") {
  probes::CacheSweeper sweeper(0);
  sweeper.allocate();
  const probes::BufferProbe probe(sweeper);
  const probes::Mapping pages(16 * probes::page_bytes(), Pages::small);
  Footprint footprint;
  footprint.add(reinterpret_cast<std::uintptr_t>(pages.data()), pages.size());

  probes::ProbedBuffer fresh = probe.look(footprint);
  probes::ProbedBuffer never_mapped = fresh;
  never_mapped.finish();
  CHECK(never_mapped.found.share(Location::undetermined) == 1);
  pages.touch();
  fresh.finish();
  CHECK(fresh.found.share(Location::unmapped) == 1);

  REQUIRE(mprotect(pages.data(), pages.size(), PROT_NONE) == 0);
  CHECK(probe.look(footprint).found.share(Location::undetermined) == 1);
}

TEST_CASE("states, flights and layouts come back from a file") {
  Trace trace = timed_calls({0, 1, 0});
  trace.timings.states = {{0, 0, state_in(Location::shared, 0)},
                          {2, 0, state_in(Location::unmapped, Coldness::most)}};
  trace.timings.flights = {{1, 0, {2, 9}}};
  trace.timings.page_faults = {0, 5, 0};
  trace.timings.faults_counted = {true, true, false};
  trace.layouts = {{{{{8, 4}, {-16, 4}}, {{3, -100}}, 64}}, {{{0, -24, 0}}}, {{{0, no_id}}}, {no_id, 0, 0}};
  const ScratchFolder folder;
  write_trace(trace, folder / "t.a2av");
  CHECK(read_trace(folder / "t.a2av") == trace);
}

TEST_CASE("a call that was not probed takes the state of the nearest like it") {
  Trace trace = timed_calls({0, 1, 1, 0, 0, 0, 1});
  trace.timings.states = {{0, 0, state_in(Location::core, 1)},
                          {1, 0, state_in(Location::memory, 2)},
                          {5, 0, state_in(Location::shared, 3)}};
  const replay::Plan plan = replay::Planner(trace).plan_for(0);
  std::vector<std::int32_t> taken;
  for (const replay::PlannedCall& call : plan.calls)
    taken.push_back(plan.states.at(call.surroundings.state).coldness.caches);
  CHECK(taken == std::vector{1, 2, 2, 3, 3, 3, 2});
}

TEST_CASE("one probe that read far too cold stands for no other call") {
  Trace trace = timed_calls(std::vector<Id>(13, 0));
  for (const Id call : {0, 3, 6, 9, 12})
    trace.timings.states.push_back({call, 0, state_in(Location::core, call == 6 ? 50'000 : 100)});
  const replay::Plan plan = replay::Planner(trace).plan_for(0);
  for (const replay::PlannedCall& call : plan.calls)
    CHECK(plan.states.at(call.surroundings.state).coldness.caches == (call.id == 6 ? 50'000 : 100));
}
