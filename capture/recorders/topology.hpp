#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace a2av::capture {

/// One direction of a rank's place in a topology.
struct NeighborList {
  std::vector<int> ranks;  ///< in the order of a neighbourhood collective's arrays
  /// The indices of `ranks` by rising rank, without those of MPI_PROC_NULL.
  std::vector<std::uint32_t> by_rank{};
};

struct Topology {
  NeighborList destinations;
  NeighborList sources;
};

/// Of a valid communicator, if it has one. It communicates nothing.
std::optional<Topology> topology_of(MPI_Comm comm);

}  // namespace a2av::capture
