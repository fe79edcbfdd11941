#include <sys/mman.h>

#include <filesystem>

#include "capture/log/budget.hpp"
#include "capture/log/own_heap.hpp"
#include "core/base/files.hpp"
#include "core/base/quantile.hpp"
#include "core/probes/buffer_probe.hpp"
#include "core/probes/cache_sizes.hpp"
#include "core/probes/canary.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "replay/plan/planner.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

State state_in(Location location, std::int32_t coldness) {
  return {{2, {location, Location::undetermined}, Pages::huge, true, false, 4095},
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

TEST_CASE("cache sizes, and who shares them, are those that Linux lists") {
  const auto sizes_of = [](const std::vector<std::array<std::string, 3>>& caches) {
    const ScratchFolder folder;
    for (std::size_t index = 0; index < caches.size(); ++index) {
      const std::string path = folder / ("cache/index" + std::to_string(index));
      std::filesystem::create_directories(path);
      for (std::size_t field = 0; const char* name : {"/level", "/size", "/shared_cpu_list"})
        write_file(path + name, caches[index][field++] + "\n");
    }
    const auto [core, shared, cpus] = probes::cache_sizes_in(folder / "");
    return std::tuple(core >> 10, shared >> 10, cpus);
  };
  const std::array<std::string, 3> first{"1", "64K", "0,64"};
  CHECK(sizes_of({first, first, {"2", "1024K", "0,64"}, {"3", "32768K", "0-7,64-71"}}) ==
        std::tuple(1024, 32768, "0-7,64-71"));
  CHECK(sizes_of({first, first, {"2", "2048K", "0,64"}}) == std::tuple(2048, 16384, ""));
  CHECK(sizes_of({first, first, {"2", "8192K", "0-11"}}) == std::tuple(512, 8192, "0-11"));
  CHECK(sizes_of({first, {"2", "", "0,64"}, {"3", "", "0-71"}}) == sizes_of({}));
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
  trace.processes = {{.run_ns = 9000, .paging = {70, 800}}};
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
                          {1, 0, state_in(Location::memory, 20)},
                          {5, 0, state_in(Location::shared, 300)}};
  const replay::Plan plan = replay::Planner(trace).plan_for(0);
  std::vector<Location> taken;
  for (const replay::PlannedCall& call : plan.calls) {
    taken.push_back(plan.states.at(call.surroundings.state).send.locations[0]);
    CHECK(plan.states.at(call.surroundings.state).coldness.caches == 20);  // too few to tell the sites apart
  }
  using enum Location;
  CHECK(taken == std::vector{core, memory, memory, shared, shared, shared, memory});
}

TEST_CASE("the faults of a first call, though it alone was probed, stand for no later one") {
  Trace trace = timed_calls({0, 0, 0, 0, 0});
  trace.timings.states = {{0, 0, state_in(Location::unmapped, 0)}};
  trace.timings.page_faults = {7, 0, 0, 0, 0};
  trace.timings.faults_counted = {true, false, true, false, false};
  const replay::Plan plan = replay::Planner(trace).plan_for(0);
  for (const replay::PlannedCall& call : plan.calls)
    CHECK((call.surroundings.unmapped_bytes > 0) == (call.id == 0));
}

TEST_CASE("probes are pooled with those of their own site") {
  Trace trace = timed_calls({0, 1, 0, 1, 0, 1, 0, 1});
  for (Id call = 0; const std::int32_t coldness : {100, 7000, 300, 9000, 200, 8000})
    trace.timings.states.push_back({call++, 0, state_in(Location::core, coldness)});
  const replay::Plan plan = replay::Planner(trace).plan_for(0);
  for (const replay::PlannedCall& call : plan.calls)
    CHECK(plan.states.at(call.surroundings.state).coldness.caches == (call.id % 2 == 0 ? 200 : 8000));
}

TEST_CASE("the probes tell lines in a cache from lines in memory", "[long]") {
  probes::CacheSweeper sweeper(0);
  sweeper.allocate();
  const probes::Mapping pages(32 * 4096, Pages::small);
  Footprint footprint;
  footprint.add(reinterpret_cast<std::uintptr_t>(pages.data()), pages.size());
  // Each figure is a median over new calibrations, so that no interruption decides it.
  std::array<std::vector<double>, 2> in_memory;
  std::array<std::vector<double>, 2> coldness;
  for (int trial = 0; trial < 21; ++trial) {
    const probes::BufferProbe probe(sweeper);
    const probes::Canary canary(sweeper);
    pages.touch();
    in_memory[0].push_back(probe.look(footprint).found.share(Location::memory));
    probes::flush_lines(pages.data(), pages.size());
    probes::finish_flushing();
    in_memory[1].push_back(probe.look(footprint).found.share(Location::memory));

    canary.warm_all();
    sweeper.sweep_data(1);
    canary.warm();
    coldness[0].push_back(canary.coldness());
    coldness[1].push_back(canary.own_paths());
  }
#ifdef __x86_64__  // other counters may be too coarse for one load
  CHECK(median(in_memory[0]) < 0.25);
  CHECK(median(in_memory[1]) > 0.75);
  CHECK(median(coldness[0]) < 0.25 * Coldness::swept);
  CHECK(median(coldness[1]) > 0.5 * Coldness::swept);
#endif
}

TEST_CASE("a site's calls resend their buffers if most of its probed bytes were sent again") {
  Trace trace = timed_calls({0, 1, 0, 1, 0, 1, 0, 1});
  const auto probe = [&](Id call, std::uint8_t parts, bool resent) {
    const State state{.send = {.parts = parts, .resent = resent}};
    CHECK(state_of_code(state_code(state)) == state);
    trace.timings.states.push_back({call, 0, state});
  };
  probe(0, 1, false);
  probe(1, 16, false);
  probe(2, 1, false);
  probe(3, 16, true);
  probe(4, 16, true);
  for (const replay::PlannedCall& call : replay::Planner(trace).plan_for(0).calls) {
    CHECK(call.surroundings.resends == (call.id % 2 == 0));
    CHECK((call.surroundings.state == no_id) == call.surroundings.resends);
  }
}

TEST_CASE("one probe that read far too cold stands for no call") {
  Trace trace = timed_calls(std::vector<Id>(13, 0));
  for (const Id call : {0, 3, 6, 9, 12})
    trace.timings.states.push_back({call, 0, state_in(Location::core, call == 6 ? 50'000 : 100)});
  const replay::Plan plan = replay::Planner(trace).plan_for(0);
  for (const replay::PlannedCall& call : plan.calls)
    CHECK(plan.states.at(call.surroundings.state).coldness.caches == 100);
}

TEST_CASE("capture's own heap gives aligned blocks that never overlap, and uses freed ones again") {
  const auto heap = std::make_unique<capture::OwnHeap>();
  std::vector<std::span<char>> blocks;
  for (std::size_t size = 0; size < 1'500'000; size += 1 + size / 16) {
    blocks.emplace_back(static_cast<char*>(heap->allocate(size)), size);
    std::ranges::fill(blocks.back(), static_cast<char>(size));
  }
  for (const std::span<char> block : blocks) {
    REQUIRE(reinterpret_cast<std::uintptr_t>(block.data()) % alignof(std::max_align_t) == 0);
    REQUIRE(std::ranges::count(block, static_cast<char>(block.size())) == std::ssize(block));
    heap->release(block.data());
    if (block.size() < 1'000'000) REQUIRE(heap->allocate(block.size()) == block.data());
  }
  CHECK_THROWS_AS(heap->allocate(SIZE_MAX), std::bad_alloc);
}
