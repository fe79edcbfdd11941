#pragma once

#include <map>
#include <span>
#include <vector>

#include "replay/plan.hpp"
#include "replay/world.hpp"

namespace a2av::replay {

/// A trace's communicator, rebuilt.
struct Communicator {
  /// Collective over its members.
  Communicator(const PlannedCommunicator& planned, std::span<const Id> host_of_rank);

  /// What the application called the collective on.
  [[nodiscard]] MPI_Comm recorded() const { return inter ? inter.get() : flat.get(); }
  [[nodiscard]] Rank size() const { return static_cast<Rank>(hosts.size()); }

  OwnedComm flat;  ///< all members, ranked by position; also for an intercommunicator
  OwnedComm inter;
  Rank position = 0;
  Rank first_peer = 0;  ///< the position of `recorded()`'s peer 0
  Rank peers = 0;
  std::vector<Id> hosts;  ///< per position

  // Kept here for the exchanges, of which only one runs on a communicator at a time.
  std::map<int, OwnedComm> by_algorithm;
  OwnedComm on_host;
  std::vector<std::byte> scratch;
};

}  // namespace a2av::replay
