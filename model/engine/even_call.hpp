#pragma once

#include <array>

#include "model/engine/costs.hpp"

// Where messages and nodes are all alike, one rank and one node stand for all. A call then takes as long as
// the busiest of a core, a link and a memory. That needs no events, whatever the number of ranks.

namespace a2av::model {

struct EvenLayout {
  Rank ranks = 0;
  Rank together = 0;  ///< of those, on one node
  Rank on_node = 0;   ///< with the ranks of calls beside it
};

struct EvenCall {
  struct Messages {
    double on_node = 0;
    double off_node = 0;
  };
  /// Such parts follow each other.
  struct Part {
    double weight = 1;
    double steps = 1;
    double bytes = 0;
    std::array<Messages, 2> of_ranks{};  ///< of those that have the most of each kind
    Messages of_node{};
    Reach reach{};
    bool blocks = false;
  };

  std::vector<Part> parts{};
  double copied = 0;  ///< by each rank
  Rank ranks_per_node = 0;
};

/// Each rank sends that many bytes straight to each.
EvenCall direct_call(EvenLayout layout, Bytes bytes, const LibrarySteps& steps);
/// The same, by the exchange `two-level`.
EvenCall two_level_call(Rank nodes, Rank ranks_per_node, Bytes bytes);
/// On full nodes.
EvenCall call_in_rounds(const CollectiveRounds& rounds, Rank nodes, Rank ranks_per_node);

double seconds_of(const EvenCall& call, const Parameters& parameters);

}  // namespace a2av::model
