#include "capture/recorders/topology.hpp"

#include <algorithm>

#include "capture/recorders/world_group.hpp"

namespace a2av::capture {
namespace {

NeighborList neighbor_list(std::vector<int> ranks, int count) {
  ranks.resize(static_cast<std::size_t>(count));
  NeighborList list{std::move(ranks)};
  for (std::uint32_t i = 0; i < list.ranks.size(); ++i) {
    if (list.ranks[i] != MPI_PROC_NULL) list.by_rank.push_back(i);
  }
  std::ranges::stable_sort(list.by_rank, {}, [&](std::uint32_t i) { return list.ranks[i]; });
  return list;
}

/// With a spare entry, because libraries refuse a null array even for no neighbours.
std::vector<int> room_for(int count) { return std::vector<int>(static_cast<std::size_t>(count) + 1); }

/// For each dimension, the neighbour below and then the one above.
NeighborList cartesian_neighbors(MPI_Comm comm) {
  int dimensions = 0;
  check_mpi(PMPI_Cartdim_get(comm, &dimensions));
  std::vector<int> ranks;
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    int below = 0;
    int above = 0;
    check_mpi(PMPI_Cart_shift(comm, dimension, 1, &below, &above));
    ranks.insert(ranks.end(), {below, above});
  }
  return neighbor_list(std::move(ranks), 2 * dimensions);
}

NeighborList graph_neighbors(MPI_Comm comm) {
  int rank = 0;
  int count = 0;
  check_mpi(PMPI_Comm_rank(comm, &rank));
  check_mpi(PMPI_Graph_neighbors_count(comm, rank, &count));
  std::vector<int> ranks = room_for(count);
  check_mpi(PMPI_Graph_neighbors(comm, rank, count, ranks.data()));
  return neighbor_list(std::move(ranks), count);
}

}  // namespace

std::optional<Topology> topology_of(MPI_Comm comm) {
  int kind = 0;
  check_mpi(PMPI_Topo_test(comm, &kind));
  if (kind == MPI_CART || kind == MPI_GRAPH) {
    const NeighborList both = kind == MPI_CART ? cartesian_neighbors(comm) : graph_neighbors(comm);
    return Topology{both, both};
  }
  if (kind != MPI_DIST_GRAPH) return std::nullopt;
  int in = 0;
  int out = 0;
  int weighted = 0;
  check_mpi(PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted));
  std::vector<int> sources = room_for(in);
  std::vector<int> destinations = room_for(out);
  check_mpi(PMPI_Dist_graph_neighbors(comm, in, sources.data(), room_for(in).data(), out, destinations.data(),
                                      room_for(out).data()));
  return Topology{neighbor_list(std::move(destinations), out), neighbor_list(std::move(sources), in)};
}

}  // namespace a2av::capture
