#include "replay/exchanges/table.hpp"

#include <fmt/core.h>

#include <array>

namespace a2av::replay {

std::span<const ExchangeRow> exchange_table() {
  static constexpr auto table = std::to_array<ExchangeRow>({
      {"alltoallv", "the library's collective, in the form that was recorded", make_recorded},
      {"ialltoallv", "MPI_Ialltoallv and MPI_Wait", make_ialltoallv},
      {"sparse", "point-to-point, all at once, non-empty messages only", make_sparse},
      {"pairwise", "point-to-point, one partner at a time", make_pairwise},
#ifndef A2AV_SIMULATED  // SimGrid has no neighbourhood collectives
      {"neighbor", "MPI_Neighbor_alltoallv on a graph of the non-empty messages", make_neighbor},
#endif
      {"bruck", "log2(ranks) rounds of forwarding, for small messages", make_bruck},
      {"node", "off-node messages gathered into one per pair of nodes", make_node},
#ifndef A2AV_SIMULATED
      {"ompi-linear", "Open MPI's basic_linear algorithm", make_open_mpi_linear, 1},
      {"ompi-pairwise", "Open MPI's pairwise algorithm", make_open_mpi_pairwise, 2},
#endif
  });
  return table;
}

std::string open_mpi_flags(int algorithm) {
  return fmt::format("mpirun --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_alltoallv_algorithm {}",
                     algorithm);
}

}  // namespace a2av::replay
