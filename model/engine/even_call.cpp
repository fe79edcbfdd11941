#include "model/engine/even_call.hpp"

#include <cmath>

namespace a2av::model {
namespace {

/// All of a node's ranks send alike.
EvenCall::Part even_part(EvenCall::Messages each, double ranks, double hosts, double bytes, double window) {
  return {1,
          std::ceil((each.on_node + each.off_node) / window),
          bytes,
          {each, each},
          {ranks * each.on_node, ranks * each.off_node},
          {ranks, hosts, ranks * each.off_node, ranks * std::min(window, each.off_node)}};
}

EvenCall::Part part_of(const WeightedPattern& round, Rank nodes, Rank per_node) {
  using Messages = EvenCall::Messages;
  EvenCall::Part part{round.weight};
  for (const Rank Cell::*end : {&Cell::src, &Cell::dst}) {
    std::vector<Messages> ranks(std::size_t{nodes} * per_node);
    std::vector<Messages> hosts(nodes);
    for (const Cell& cell : round.cells) {
      const auto kind = cell.src / per_node == cell.dst / per_node ? &Messages::on_node : &Messages::off_node;
      Messages& own = ranks[cell.*end];
      Messages& most = part.of_ranks[kind == &Messages::on_node ? 0 : 1];
      if (++(own.*kind) >= most.*kind) most = own;
      part.of_node.*kind = std::max(part.of_node.*kind, ++(hosts[cell.*end / per_node].*kind));
      part.bytes = std::max(part.bytes, static_cast<double>(cell.bytes));
    }
  }
  return part;
}

}  // namespace

EvenCall direct_call(EvenLayout layout, Bytes bytes, const LibrarySteps& steps) {
  EvenCall call{{even_part({layout.together - 1.0, static_cast<double>(layout.ranks - layout.together)},
                           layout.on_node, static_cast<double>(layout.ranks) / layout.together,
                           static_cast<double>(bytes), steps.steps.window)},
                static_cast<double>(bytes),
                layout.on_node};
  call.parts[0].blocks = steps.blocks;
  return call;
}

/// Each block is packed for both levels, and unpacked once.
EvenCall two_level_call(Rank nodes, Rank ranks_per_node, Bytes bytes) {
  const auto block = static_cast<double>(bytes);
  return {{even_part({0, nodes - 1.0}, ranks_per_node, nodes, block * ranks_per_node, max_ranks),
           even_part({ranks_per_node - 1.0, 0}, ranks_per_node, 1, block * nodes, max_ranks)},
          3 * block * nodes * ranks_per_node,
          ranks_per_node};
}

EvenCall call_in_rounds(const CollectiveRounds& rounds, Rank nodes, Rank ranks_per_node) {
  EvenCall call{{}, rounds.copied, ranks_per_node};
  for (const WeightedPattern& round : rounds.patterns)
    call.parts.push_back(part_of(round, nodes, ranks_per_node));
  return call;
}

double seconds_of(const EvenCall& call, const Parameters& parameters) {
  const Parameters& p = parameters;
  double seconds = p.call_time + call.copied * std::max(1 / p.copy_rate, call.ranks_per_node / p.memory_rate);
  for (const EvenCall::Part& part : call.parts) {
    const Cost on = on_node_cost(part.bytes, p);
    const Cost off = off_node_cost(part.bytes, losses_of(part.reach, p), p);
    double longest = std::max(part.of_node.on_node * part.bytes * on.byte_factor / p.memory_rate,
                              part.of_node.off_node * (off.node + part.bytes * off.byte_factor *
                                                                      (1 + p.two_way_cost) / p.link_rate));
    for (const auto& [near, far] : part.of_ranks) {
      if (near + far == 0) continue;
      const double trips = p.library.eager.allow(part.bytes, far == 0, part.blocks) ? 1 : 3;
      longest = std::max(longest, part.steps * trips * (far == 0 ? on : off).latency +
                                      near * (2 * on.core + part.bytes * on.byte_factor / p.on_node_rate) +
                                      far * (2 * off.core + part.bytes * off.byte_factor / p.off_node_rate));
    }
    seconds += part.weight * longest;
  }
  return seconds;
}

}  // namespace a2av::model
