#include <cmath>

#include "analysis/experiments/flags.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/traffic.hpp"
#include "generators/transforms/rescale.hpp"
#include "model/engine/even_call.hpp"
#include "model/fit/calibration.hpp"
#include "model/predict/prediction.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

constexpr Bytes megabyte = 1'000'000;

/// Nothing costs anything.
model::Parameters free_parameters() {
  model::Parameters parameters;
  for (const model::ParameterRow& row : model::parameter_table) row.slow_down(parameters, 1e-12);
  return parameters;
}

Trace on_nodes_of(Rank per_node, Rank ranks, std::vector<std::vector<Cell>> matrices) {
  Trace trace = trace_of_matrices(ranks, std::move(matrices));
  assume_packed_nodes(trace, per_node);
  return trace;
}

/// Of each call.
std::vector<model::SimulatedCall> simulated(const Trace& trace, const model::Parameters& parameters,
                                            const std::string& exchange = "alltoallv",
                                            const std::string& arrival = "together") {
  const model::Wiring wiring = model::one_switch(static_cast<Id>(trace.hosts.size()));
  const std::vector<CallKind> kinds = kinds_of(trace);
  const model::Scenario scenario(
      trace, kinds,
      {recorded_hosts(trace), &wiring, parse_exchange(exchange), parse_arrival(arrival).arrival, true, true});
  std::vector<model::SimulatedCall> calls;
  for (const model::Batch& batch : scenario.batches())
    std::ranges::copy(model::Scenario::run(batch, scenario.script(batch, parameters.library), parameters),
                      std::back_inserter(calls));
  return calls;
}

double time_on_model(const Trace& trace, const model::Parameters& parameters,
                     const std::string& exchange = "alltoallv") {
  return simulated(trace, parameters, exchange)[0].times.time;
}

/// Its times are those that the model gives.
Trace timed_by(const model::Parameters& parameters, Trace trace) {
  for (const model::SimulatedCall& call : simulated(trace, parameters)) {
    trace.timings.calls.push_back({trace.timings.spans.size(), true, false});
    for (const float seconds : call.durations)
      trace.timings.spans.push_back({0, std::llround(seconds * 1e9)});
  }
  return trace;
}

}  // namespace

TEST_CASE("each library's steps are those of its source") {
  const auto window = [](const char* mpi, Rank ranks, const std::map<std::string, std::string>& tuning = {},
                         Form form = {}) {
    const model::LibrarySteps steps = steps_of(*model::library_named({mpi, tuning}), form, false, ranks);
    return std::pair(steps.steps.window, steps.sends_empty);
  };
  CHECK(window("Open MPI v4.0.1, package", 160) == std::pair(1U, true));
  for (const auto& [ranks, wanted] :
       std::map<Rank, Rank>{{3, 1}, {4, 4}, {63, 63}, {64, 1}, {128, 128}, {256, 1}, {1024, 1024}}) {
    CHECK(window("Open MPI v4.1.5", ranks) == std::pair(wanted, true));
    CHECK(window("OpenMPI 4.1.6", ranks) == std::pair(wanted, wanted == 1));
    CHECK(window("Open MPI v5.0.3", ranks) == std::pair(wanted, false));
  }
  CHECK(window("Open MPI v4.1.4", 160, {{"OMPI_MCA_coll_tuned_alltoallv_algorithm", "2"}}).first == 160);
  CHECK(window("Open MPI v4.1.4", 160,
               {{"OMPI_MCA_coll_tuned_alltoallv_algorithm", "2"},
                {"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"}})
            .first == 1);
  CHECK(window("Open MPI v4.0.1", 160, {}, {.mode = Mode::nonblocking}) == std::pair(160U, false));
  CHECK(window("MPICH Version: 4.0.2", 160) == std::pair(32U, false));
  CHECK(window("MPICH Version: 4.0.2", 160, {{"MPIR_CVAR_ALLTOALL_THROTTLE", "0"}}).first == 160);
  CHECK(window("MPI VERSION : CRAY MPICH version 8.1", 160).first == 8);
  CHECK_FALSE(model::library_named({"Intel(R) MPI Library"}));
  CHECK_FALSE(model::library_named({"Open MPI v4.1.7", {}, "hcoll"}));
  const model::Library ucc = model::library_named({"Open MPI v4.1.7", {}, "ucc", "ucx"}).value();
  CHECK((steps_of(ucc, {}, false, 160).steps.window == 3 && !steps_of(ucc, {}, false, 160).sends_empty));
  CHECK((ucc.eager.allow(200'000, false, true) && !ucc.eager.allow(200'000, false, false)));
  CHECK(steps_of(model::library_with(model::Algorithm::scattered), {}, true, 160).steps.window == 1);
}

TEST_CASE("empty messages cost a latency for each step, or a core's time for each message") {
  const Trace empty = on_nodes_of(1, 50, {{}});
  model::Parameters parameters = free_parameters();
  parameters.off_node_latency = 1;
  CHECK(near(time_on_model(empty, parameters), 49));
  CHECK(near(time_on_model(empty, parameters, "ompi-linear"), 1));
  CHECK(time_on_model(empty, parameters, "sparse") < 1e-9);
  parameters = free_parameters();
  parameters.message_time = 1;
  CHECK(near(time_on_model(empty, parameters, "ompi-linear"), 2 * 49));
}

TEST_CASE("an eager message leaves without its receiver, and a larger one waits for it") {
  model::Parameters parameters = free_parameters();
  parameters.off_node_latency = 1;
  const auto durations = [&](Bytes bytes) {
    return simulated(on_nodes_of(1, 2, {{{0, 1, bytes}}}), parameters, "sparse", "late:1:10s")[0].durations;
  };
  CHECK(durations(8192)[0] < 1e-6);
  CHECK(durations(8192)[1] < 1e-6);
  CHECK(near(durations(8193)[0], 12));
  CHECK(near(durations(8193)[1], 2));
}

TEST_CASE("ranks take turns under the pairwise algorithm, and only as far as their messages tie them") {
  model::Parameters parameters = free_parameters();
  parameters.on_node_rate = megabyte;
  // Rank 3 hears from rank 1 in step 2, so its empty message holds up rank 2 in step 3.
  const Trace trace = on_nodes_of(4, 4, {{{0, 1, megabyte}, {3, 2, megabyte}}});
  CHECK(near(time_on_model(trace, parameters), 2));
  CHECK(near(time_on_model(trace, parameters, "pairwise"), 1));
  CHECK(near(time_on_model(trace, parameters, "sparse"), 1));
}

TEST_CASE("a window's sends wait for the lot before them, and not for the rank's receives") {
  model::Parameters parameters = free_parameters();
  parameters.off_node_latency = 1;
  std::vector<Cell> cells;
  for (Rank peer = 1; peer < 7; ++peer) cells.push_back({0, peer, megabyte});
  const Trace trace = on_nodes_of(1, 7, {cells});
  const double one_lot = time_on_model(trace, parameters, "sparse");
  CHECK(near(time_on_model(trace, parameters, "window-2"), 3 * one_lot));
  CHECK(near(time_on_model(trace, parameters, "window-8"), one_lot));

  cells.push_back({6, 0, 1});
  const auto durations =
      simulated(on_nodes_of(1, 7, {cells}), parameters, "window-2", "late:6:100s")[0].durations;
  CHECK(near(durations[4], 2 * one_lot));
  CHECK(durations[0] > 100);
}

TEST_CASE("links, cores and memories are shared max-min fairly") {
  model::Parameters parameters = free_parameters();
  parameters.link_rate = megabyte;
  // Three flows get a third of host 0's link each. That leaves two thirds of host 1's to the fourth.
  const auto exits =
      simulated(on_nodes_of(1, 5, {{{1, 0, megabyte}, {1, 4, megabyte}, {2, 0, megabyte}, {3, 0, megabyte}}}),
                parameters, "sparse")[0]
          .durations;
  CHECK(near(exits[0], 3, 0.03));
  CHECK(near(exits[4], 1.5, 0.05));

  const Trace swap = on_nodes_of(1, 2, {{{0, 1, megabyte}, {1, 0, megabyte}}});
  CHECK(near(time_on_model(swap, parameters), 1, 0.01));
  parameters.two_way_cost = 0.5;
  CHECK(near(time_on_model(swap, parameters), 1.5, 0.02));

  parameters = free_parameters();
  parameters.copy_rate = 2 * megabyte;
  const Trace copies = on_nodes_of(2, 2, {{{0, 0, megabyte}, {1, 1, megabyte}}});
  CHECK(near(time_on_model(copies, parameters), 0.5, 0.01));
  parameters.memory_rate = megabyte;
  CHECK(near(time_on_model(copies, parameters), 2, 0.01));
}

TEST_CASE("calls on other ranks share the links, and page faults cost their time") {
  Trace trace;
  trace.ranks = 4;
  TraceBuilder builder(trace);
  for (const Group& column : {Group{0, 2}, Group{1, 3}})
    builder.call(builder.pattern(builder.group(column), {{0, 1, megabyte}}));
  assume_packed_nodes(trace, 2);
  model::Parameters parameters = free_parameters();
  parameters.link_rate = megabyte;
  CHECK(near(time_on_model(trace, parameters), 2, 0.02));

  parameters = free_parameters();
  parameters.fault_time = 0.01;
  trace.timings = {true, {{0, true, true}, {2, true, true}}, std::vector<Span>(4), {0, 300, 0, 0}};
  CHECK(near(time_on_model(trace, parameters), 3));
}

TEST_CASE("events, the sweep and the even call agree on equal messages") {
  const auto dense = [](Rank ranks, Bytes bytes) {
    std::vector<Cell> cells;
    for (Rank cell = 0; cell < ranks * ranks; ++cell) cells.push_back({cell / ranks, cell % ranks, bytes});
    return on_nodes_of(16, ranks, {cells});
  };
  model::Parameters parameters;
  parameters.off_node_factors = model::SizeFactors({{64, 2}, {65536, 1.3}});
  // The second is swept.
  for (const Rank ranks : {96, 464}) {
    for (const Bytes bytes : {64, 65536}) {
      const Trace trace = dense(ranks, bytes);
      for (const model::Algorithm algorithm : {model::Algorithm::pairwise, model::Algorithm::scattered}) {
        parameters.library = model::library_with(algorithm);
        const model::EvenCall even =
            model::direct_call({ranks, 16, 16}, bytes, steps_of(parameters.library, {}, false, ranks));
        CAPTURE(ranks, bytes, algorithm);
        CHECK(near(time_on_model(trace, parameters), seconds_of(even, parameters), 0.25));
      }
    }
  }
}

TEST_CASE("swept empty messages cost a latency for each step, and pass a delay on") {
  constexpr Rank ranks = 2100;
  model::Parameters parameters = free_parameters();
  parameters.off_node_latency = 1;
  parameters.link_rate = megabyte;
  CHECK(near(time_on_model(on_nodes_of(1, ranks, {{}}), parameters), ranks - 1));
  CHECK(near(time_on_model(on_nodes_of(1, ranks, {{}}), parameters, "ompi-linear"), 1));
  const Trace turns = on_nodes_of(1, ranks, {{{0, 1, 500 * megabyte}, {700, 1700, 500 * megabyte}}});
  CHECK(near(time_on_model(turns, parameters), ranks + 1000, 0.01));
}

TEST_CASE("a small MPI_Alltoall takes Bruck's few rounds") {
  std::vector<Cell> cells;
  for (Rank cell = 0; cell < 64 * 64; ++cell) cells.push_back({cell / 64, cell % 64, 4});
  Trace trace = on_nodes_of(1, 64, {cells});
  model::Parameters parameters = free_parameters();
  parameters.off_node_latency = parameters.collective_factor = 1;
  CHECK(near(time_on_model(trace, parameters), 63, 1e-6));
  trace.calls[0].form.collective = Collective::alltoall;
  CHECK(near(time_on_model(trace, parameters), 6, 1e-6));
}

TEST_CASE("messages lose by their partners and by crowding, and a halo does not") {
  const model::Parameters parameters;
  const model::Losses halo = losses_of({64, 2, 64 * 6, 64 * 6}, parameters);
  CHECK((halo.message == 1 && halo.bytes == 1 && halo.crowding_time == 0));
  const model::Losses dense = losses_of({64, 8, 64 * 7 * 64, 64 * 7 * 64}, parameters);
  CHECK(near(dense.message, 1 + 2 * parameters.further_message_loss));
  CHECK(near(dense.bytes, 1 + 2 * parameters.further_link_loss));
  CHECK(dense.crowding_time == parameters.crowding_time);
}

TEST_CASE("each library's collectives take the rounds, and move the bytes, of its algorithms") {
  using enum RestFunction;
  const auto rounds = [](RestFunction function, Rank ranks, Bytes block, Collectives rules) {
    std::pair<double, double> sums;
    for (const WeightedPattern& round : rounds_of(function, ranks, block, rules).patterns)
      sums = {sums.first + round.weight,
              sums.second + round.weight * static_cast<double>(bytes_of(round.cells))};
    return sums;
  };
  for (const Collectives rules : {Collectives::open_mpi, Collectives::mpich}) {
    CHECK(rounds(allreduce, 128, 1 << 20, rules) == std::pair(14.0, 2.0 * 127 * (1 << 20)));
    CHECK(rounds(allreduce, 160, 8, rules).first == 9);
    CHECK(rounds(alltoall, 128, 4, rules) == std::pair(7.0, 7.0 * 128 * 64 * 4));
    CHECK(rounds(alltoall, 100, 1 << 20, rules).first == 99);
    CHECK(rounds(gather, 128, 8, rules) == std::pair(7.0, 7.0 * 64 * 8));
    CHECK(rounds(bcast, 100, 8, rules) == std::pair(7.0, 99.0 * 8));
    CHECK(rounds(allgather, 100, 8, rules) == std::pair(7.0, 100.0 * 99 * 8));
  }
  CHECK(rounds(scan, 100, 8, Collectives::open_mpi).first == 99);
  CHECK(rounds(bcast, 100, 1 << 20, Collectives::mpich).first == 7 + 99);
}

TEST_CASE("a fit finds the algorithm and the parameters that made the times, and names those it cannot") {
  constexpr Rank ranks = 12;
  std::vector<std::vector<Cell>> matrices(5);
  for (Rank rank = 0; rank < 4; ++rank) {
    matrices[1].push_back({rank, rank + 4, megabyte / 4});
    matrices[2].push_back({rank, (rank + 1) % 4, megabyte});
    matrices[3].push_back({rank * 3, (rank * 3 + 1 + rank) % ranks, megabyte / 8});
  }
  matrices[4] = {{0, 1, megabyte}, {3, 2, megabyte}};
  for (const model::Algorithm algorithm : {model::Algorithm::pairwise, model::Algorithm::linear}) {
    const model::Parameters truth{
        .library = {algorithm}, .off_node_latency = 20e-6, .on_node_rate = 1e9, .link_rate = 120e6};
    const Trace trace = timed_by(truth, on_nodes_of(4, ranks, matrices));
    const model::Calibration calibration = model::calibrate(model::sources_from(trace));
    const model::Parameters& best = calibration.platform.best;
    CHECK(best.library.algorithm == algorithm);
    CHECK(near(best.link_rate, truth.link_rate, 0.05));
    CHECK(near(best.on_node_rate, truth.on_node_rate, 0.05));
    CHECK(near(calibration.inputs[0].predicted, calibration.inputs[0].measured, 0.03));
    CHECK(std::ranges::count(calibration.undetermined, "copy_rate") == 1);
    CHECK(std::ranges::count(calibration.undetermined, "on_node_rate") == 0);

    const model::ParameterSets read = model::parse_platform(platform_file_text(calibration), "p");
    CHECK(read.best.library == best.library);
    REQUIRE(read.alternatives.size() == calibration.platform.alternatives.size());
    for (const model::ParameterRow& row : model::parameter_table)
      CHECK(near(read.alternatives.back().*row.field, calibration.platform.alternatives.back().*row.field,
                 0.015));
  }
}

TEST_CASE("a fit finds a slow link whose two directions share it") {
  const model::Parameters truth{.link_rate = 25e6, .two_way_cost = 0.7};
  const Trace trace =
      timed_by(truth, on_nodes_of(1, 2, {{{0, 1, megabyte}}, {{0, 1, megabyte}, {1, 0, megabyte}}}));
  const model::Parameters best = model::calibrate(model::sources_from(trace)).platform.best;
  CHECK(near(best.link_rate, truth.link_rate, 0.05));
  CHECK(near(best.two_way_cost, truth.two_way_cost, 0.15));
}

TEST_CASE("on more ranks, an overlay is cut as the application would cut it") {
  // A nest lies over the middle of its parent, from 0.3 to 0.7 of each axis.
  const auto nested = [](Rank side) {
    const auto overlap = [&](Rank parent, Rank nest) {
      return std::max(0.0, std::min((parent + 1.0) / side, 0.3 + 0.4 * (nest + 1) / side) -
                               std::max(1.0 * parent / side, 0.3 + 0.4 * nest / side));
    };
    std::vector<Cell> cells;
    for (Rank src = 0; src < side * side; ++src) {
      for (Rank dst = 0; dst < side * side; ++dst)
        cells.push_back({src, dst,
                         static_cast<Bytes>(std::round(1e9 * overlap(src % side, dst % side) *
                                                       overlap(src / side, dst / side)))});
    }
    Trace trace = trace_of_matrices(side * side, {cells});
    trace.grid = {side, side};
    return trace;
  };
  const Trace coarse = nested(8);
  const std::vector<Cell> cells = rescaled(coarse, {256}).patterns[0].cells;
  CHECK(bytes_of(cells) == total_bytes(coarse));
  const std::vector<Cell> real = nested(16).patterns[0].cells;
  std::map<std::pair<Rank, Rank>, double> difference;
  for (const Cell& cell : cells) difference[{cell.src, cell.dst}] += static_cast<double>(cell.bytes);
  for (const Cell& cell : real) difference[{cell.src, cell.dst}] -= static_cast<double>(cell.bytes);
  double misplaced = 0;
  for (const auto& [pair, bytes] : difference) misplaced += std::max(0.0, bytes);
  CHECK(misplaced < 0.05 * static_cast<double>(bytes_of(real)));
  CHECK(rescaled(coarse, {.ranks = 256, .by_kind = false}).patterns[0].cells.size() ==
        16 * coarse.patterns[0].cells.size());
}

TEST_CASE("the allowance for another placement never narrows a range") {
  const Trace trace = on_nodes_of(2, 2, {{{0, 1, megabyte}}});
  const model::Wiring wiring = model::one_switch(1);
  const std::vector<CallKind> kinds = kinds_of(trace);
  const model::Scenario scenario(trace, kinds,
                                 {recorded_hosts(trace), &wiring, parse_exchange("alltoallv"),
                                  parse_arrival("together").arrival, true, true});
  const auto range = [&](const model::ParameterSets& platform) {
    return range_of(model::predict(scenario, platform).totals, platform.error);
  };
  for (const double first : {0.5, 2.0}) {
    model::ParameterSets platform{"", free_parameters()};
    platform.best.on_node_rate = 1e9;
    for (const double factor : {first, 1 / first})
      platform.alternatives.emplace_back(platform.best).on_node_rate *= factor;
    const Estimate usual = range(platform);
    const Estimate other = range(model::with_unknown_sockets(platform));
    CHECK((usual.low < 0.6 * usual.value && other.low <= usual.low && other.high >= usual.high));
  }
}
