#pragma once

#include <vector>

#include "core/trace/trace.hpp"

namespace a2av::replay {

/// The topologies on which a trace's neighbourhood collectives are replayed. A communicator's has an edge for
/// each pair of ranks that has a message in any such call on it.
struct Graphs {
  std::vector<Id> of_communicator;       ///< `no_id` for one without such calls
  std::vector<std::vector<Cell>> edges;  ///< distinct; each edge is a cell of 1 byte
};

Graphs graphs_of(const Trace& trace);

/// Whether MPI_Neighbor_alltoall can move these cells on that graph: each rank has one size on all its
/// edges, in both directions.
bool is_uniform_on(const std::vector<Cell>& cells, const std::vector<Cell>& edges);

}  // namespace a2av::replay
