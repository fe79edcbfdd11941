#pragma once

#include <span>
#include <vector>

#include "replay/plan/graphs.hpp"

namespace a2av::replay {

/// MPICH has about 2,000 communicators per process. Half are left for the two sides of intercommunicators,
/// and for the graphs of `neighbor`.
inline constexpr std::size_t max_communicators = 900;
inline constexpr std::size_t max_communicator_handles = 1800;

/// The communicators that a replay builds. An application may have had a million, and as many at once. Here
/// those with equal members and graphs are one, unless their calls overlap.
struct SharedCommunicators {
  struct Built {
    Communicator members;
    Id graph = no_id;
    Id split = 0;  ///< those of one split have no rank in common
    bool transient = false;
  };

  std::vector<Id> of_call;  ///< numbered by first use
  std::vector<Built> built;
  Graphs graphs{};
  Id splits = 0;
  bool has_transients = false;
  Rank busiest_rank = 0;
  std::size_t most = 0;          ///< communicators of that rank
  std::size_t most_handles = 0;  ///< on any rank, where an intercommunicator or a graph takes two
  bool for_overlaps = false;     ///< that rank would be within the limit if no calls overlapped
};

/// If a rank would need more than `max_communicators`, those of lone blocking calls become transient, except
/// for the busiest few. Throws an Error if that is not enough.
SharedCommunicators share_communicators(const Trace& trace, std::span<const Id> epochs);

/// How many set-up exchanges each communicator may keep, if all are built `copies` times. With `graphs`, each
/// exchange may take a communicator of its own. Throws an Error if there is no room.
Id exchanges_to_keep(const SharedCommunicators& shared, std::size_t copies, bool graphs);

}  // namespace a2av::replay
