#pragma once

#include <vector>

#include "core/trace/rest_kinds.hpp"
#include "core/trace/trace.hpp"

// The messages that MPI libraries send for a collective.

namespace a2av {

/// Whose rules choose the algorithm. Vendors do not publish theirs. `node_aware` stands for them: it sends
/// each byte between two nodes only once, in few rounds.
enum class Collectives { open_mpi, open_mpi_4_0, mpich, node_aware };

struct WeightedPattern {
  std::vector<Cell> cells;
  double weight = 0;
  bool on_device = false;
};

struct CollectiveRounds {
  std::vector<WeightedPattern> patterns{};  ///< one after another
  double copied = 0;                        ///< bytes that a rank packs or reduces in all of them
};

/// In positions, with the root at 0. `block` is the message, or one rank's part of it.
CollectiveRounds rounds_of(RestFunction function, Rank ranks, Bytes block, Collectives rules);

enum class AllToAll { bruck, at_once, pairwise };
AllToAll all_to_all_for(Rank ranks, Bytes block, Collectives rules);
CollectiveRounds bruck_rounds(Rank ranks, Bytes block);

}  // namespace a2av
