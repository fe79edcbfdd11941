#pragma once

#include <map>
#include <optional>
#include <vector>

#include "exchange/call.hpp"
#include "exchange/methods/owned.hpp"
#include "exchange/schedule.hpp"

namespace a2av::exchange {

Rank rank_in(MPI_Comm comm);
Rank size_of(MPI_Comm comm);

/// Collective: a communicator with the ranks of `comm` and that topology.
OwnedComm make_graph(MPI_Comm comm, const Neighbors& neighbors);

/// A communicator that exchanges run on, one at a time, with what they keep for it.
class Communicator {
 public:
  /// Collective. `flat` has all the ranks. If `first_side` is not 0, they also form an intercommunicator,
  /// whose first side has that many. `node` is equal for the ranks of one node.
  Communicator(OwnedComm flat, Rank first_side, std::uint64_t node);

  [[nodiscard]] MPI_Comm flat() const { return flat_.get(); }
  /// What the application calls the collective on.
  [[nodiscard]] MPI_Comm recorded() const { return inter_ ? inter_.get() : flat_.get(); }
  /// The position of `recorded()`'s peer 0.
  [[nodiscard]] Rank first_peer() const { return first_peer_; }
  [[nodiscard]] Rank peers() const { return peers_; }
  [[nodiscard]] Members members() const { return {own_, size_, nodes_ ? &*nodes_ : nullptr}; }
  /// Collective: from now on, `members` has the nodes.
  void find_nodes();

  /// Collective: gives it the topology that neighbourhood collectives need.
  void add_graph(Neighbors neighbors);
  [[nodiscard]] MPI_Comm graph() const { return graph_.get(); }
  [[nodiscard]] const Neighbors& neighbors() const { return neighbors_; }

  std::map<int, OwnedComm> by_algorithm;

 private:
  OwnedComm flat_;
  OwnedComm inter_;
  OwnedComm graph_;
  Neighbors neighbors_;
  std::uint64_t node_;
  Rank own_ = 0;
  Rank size_ = 0;
  Rank first_peer_ = 0;
  Rank peers_ = 0;
  std::optional<Nodes> nodes_;
};

}  // namespace a2av::exchange
