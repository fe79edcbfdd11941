// The optimised placement of a sparse pattern whose ranks have been shuffled, on nodes of 32.

#include <benchmark/benchmark.h>

#include "core/base/random.hpp"
#include "core/placement/loads.hpp"
#include "core/placement/policies/policies.hpp"
#include "core/trace/builder.hpp"

namespace {

using namespace a2av;

/// A 2-D stencil, and one small message to any rank.
Trace shuffled_stencil(Rank side) {
  Group names = whole_group(side * side);
  Random random(1);
  random.shuffle(names);
  std::vector<Cell> cells;
  for (Rank at = 0; at < names.size(); ++at) {
    for (const Rank peer : {at / side * side + (at + 1) % side, (at + side) % (side * side)}) {
      cells.push_back({names[at], names[peer], 65536});
      cells.push_back({names[peer], names[at], 65536});
    }
    cells.push_back({names[at], static_cast<Rank>(random.below(names.size())), 1024});
  }
  return trace_of_matrices(side * side, {cells});
}

void optimised(benchmark::State& state) {
  const Trace trace = shuffled_stencil(static_cast<Rank>(state.range(0)));
  std::vector<Node> nodes;
  while (nodes.size() < trace.ranks / 32) nodes.push_back({"node" + std::to_string(nodes.size()), 32});
  Network network(parse_fabric("fat-tree:512x16,spines=8", "shape"), node_names(nodes));
  PlacementProblem problem{trace, nodes, packed_hosts(nodes, trace.ranks),
                           state.range(1) == 0 ? nullptr : &network};
  Placement placement;
  for (auto _ : state) placement = place_optimised(problem);
  state.counters["ranks"] = trace.ranks;
  state.counters["busiest_node_over_packed"] = loads_of(trace, placement.hosts, nullptr).busiest_node /
                                               loads_of(trace, problem.launched, nullptr).busiest_node;
}

BENCHMARK(optimised)
    ->ArgNames({"side", "fabric"})
    ->ArgsProduct({{128, 400}, {0, 1}})
    ->Unit(benchmark::kSecond);

}  // namespace
