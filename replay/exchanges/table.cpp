#include "replay/exchanges/table.hpp"

#include <array>

namespace a2av::replay {

std::span<const ExchangeRow> exchange_table() {
  static constexpr auto table = std::to_array<ExchangeRow>({
      {"alltoallv", "the library's collective, in the form that was recorded", make_recorded},
      {"ialltoallv", "MPI_Ialltoallv and MPI_Wait", make_ialltoallv},
      {"sparse", "point-to-point, all at once, non-empty messages only", make_sparse},
      {"pairwise", "point-to-point, one partner at a time", make_pairwise},
      {"neighbor", "MPI_Neighbor_alltoallv on a graph of the non-empty messages", make_neighbor},
      {"bruck", "log2(ranks) rounds of forwarding, for small messages", make_bruck},
      {"node", "off-node messages gathered into one per pair of nodes", make_node},
      {"ompi-linear", "Open MPI's basic_linear algorithm", make_open_mpi_linear, 1},
      {"ompi-pairwise", "Open MPI's pairwise algorithm", make_open_mpi_pairwise, 2},
  });
  return table;
}

}  // namespace a2av::replay
