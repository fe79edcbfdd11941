#include "exchange/methods/communicator.hpp"

namespace a2av::exchange {

Rank rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return static_cast<Rank>(rank);
}

Rank size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return static_cast<Rank>(size);
}

OwnedComm make_graph(MPI_Comm comm, const Neighbors& neighbors) {
  std::vector<int> to(neighbors.destinations.begin(), neighbors.destinations.end());
  std::vector<int> from(neighbors.sources.begin(), neighbors.sources.end());
  const auto out = static_cast<int>(to.size());
  const auto in = static_cast<int>(from.size());
  // Libraries refuse a null array even for no neighbours.
  to.push_back(0);
  from.push_back(0);
  const std::vector<int> weights(std::max(to.size(), from.size()), 1);
  MPI_Comm graph = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(comm, in, from.data(), weights.data(), out, to.data(), weights.data(),
                                 MPI_INFO_NULL, 0, &graph);
  return OwnedComm(graph);
}

Communicator::Communicator(OwnedComm flat, Rank first_side, std::uint64_t node)
    : flat_(std::move(flat)), node_(node) {
  own_ = rank_in(flat_.get());
  peers_ = size_ = size_of(flat_.get());
  if (first_side == 0) return;
  const bool first = own_ < first_side;
  first_peer_ = first ? first_side : 0;
  peers_ = first ? size_ - first_side : first_side;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(flat_.get(), first ? 0 : 1, static_cast<int>(own_), &comm);
  const OwnedComm side(comm);
  MPI_Intercomm_create(side.get(), 0, flat_.get(), static_cast<int>(first_peer_), 1, &comm);
  inter_ = OwnedComm(comm);
}

void Communicator::add_graph(Neighbors neighbors) {
  graph_ = make_graph(flat_.get(), neighbors);
  neighbors_ = std::move(neighbors);
}

void Communicator::find_nodes() {
  if (nodes_) return;
  std::vector<std::uint64_t> nodes(size_);
  MPI_Allgather(&node_, 1, MPI_UINT64_T, nodes.data(), 1, MPI_UINT64_T, flat_.get());
  nodes_.emplace(nodes);
}

}  // namespace a2av::exchange
