#include "exchange/catalogue.hpp"

#include <array>

namespace a2av::exchange {
namespace {

template <Rank Window>
constexpr Listing windowed(std::string_view name, std::string_view description) {
  return {.name = name,
          .description = description,
          .method = Method::direct,
          .schedule = [](const Members& members,
                         const Call& call) { return windowed_schedule(members, call, Window); },
          .window = Window};
}

}  // namespace

std::span<const Listing> catalogue() {
  static constexpr auto entries = std::to_array<Listing>({
      {"alltoallv", "the library's collective, in the form that was recorded", Method::as_recorded},
      {"ialltoallv", "MPI_Ialltoallv and MPI_Wait", Method::nonblocking},
      {"sparse", "point-to-point, all at once, non-empty messages only", Method::direct, sparse_schedule},
      {"pairwise", "point-to-point, one partner at a time", Method::direct, pairwise_schedule},
      windowed<2>("window-2", "point-to-point, non-empty messages only, 2 sends at a time"),
      windowed<8>("window-8", "point-to-point, non-empty messages only, 8 sends at a time"),
      windowed<32>("window-32", "point-to-point, non-empty messages only, 32 sends at a time"),
      {"neighbor", "MPI_Neighbor_alltoallv on a graph of the non-empty messages", Method::neighborhood},
      {.name = "bruck",
       .description = "log2(ranks) rounds of forwarding, for small messages",
       .method = Method::forwarding,
       .route = bruck_route},
      {.name = "node",
       .description = "off-node messages gathered into one per pair of nodes",
       .method = Method::forwarding,
       .route = node_route,
       .needs_nodes = true},
      {.name = "two-level",
       .description = "among the equal slots of all nodes, then within each node",
       .method = Method::forwarding,
       .route = two_level_route,
       .needs_nodes = true},
      {.name = "ompi-linear",
       .description = "Open MPI's basic_linear algorithm",
       .method = Method::open_mpi,
       .open_mpi_algorithm = 1},
      {.name = "ompi-pairwise",
       .description = "Open MPI's pairwise algorithm",
       .method = Method::open_mpi,
       .open_mpi_algorithm = 2},
  });
  return entries;
}

std::string open_mpi_flags(const Listing& entry) {
  if (entry.method != Method::open_mpi) return {};
  return "mpirun --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_alltoallv_algorithm " +
         std::to_string(entry.open_mpi_algorithm);
}

}  // namespace a2av::exchange
