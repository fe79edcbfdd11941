#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "capture/recorders/topology.hpp"

namespace a2av::capture {

struct Members {
  std::vector<int> local;   ///< world ranks
  std::vector<int> remote;  ///< empty for an intracommunicator
  int own = 0;              ///< this process's rank, on its side
  bool foreign = false;     ///< some process is not in MPI_COMM_WORLD

  [[nodiscard]] const std::vector<int>& partners() const { return remote.empty() ? local : remote; }
  [[nodiscard]] std::size_t peers() const { return partners().size(); }
};

/// Cached on a communicator as an attribute, because handles are reused once freed.
///
/// Nothing is communicated to name it. Its lineage is a hash of its parent's and of how many communicators
/// that parent had made before, on which all members agree because making one is collective.
struct CommunicatorState {
  std::uint64_t lineage = 0;
  std::shared_ptr<const Members> members{};
  std::atomic<std::uint64_t> duplicates = 0;
  std::atomic<std::uint64_t> children = 0;
  std::optional<std::uint32_t> channel{};
  std::optional<std::uint32_t> group{};  ///< its members' number in the log, for the summary
  std::uint64_t calls = 0;
  std::uint64_t tallied = 0;
  std::uint64_t collectives = 0;  ///< of the rest
  std::uint64_t requests = 0;
  std::optional<Topology> topology{};  ///< from its first neighbourhood collective
  /// Until the communicator is freed. A call that needs the state afterwards takes a copy.
  std::shared_ptr<CommunicatorState> self{};
};

/// Call it whenever MPI comes into use: a keyval ends with the last session.
void start_tracking_communicators();
/// Call it after MPI_Init.
void track_predefined_communicators();

/// With its members known. Null for a handle that is plainly wrong.
CommunicatorState* state_of(MPI_Comm comm);
/// The same, without asking MPI. Null unless this thread has used it lately.
CommunicatorState* recall_state(MPI_Comm comm);
/// Null if the communicator has none.
const Topology* topology_in(CommunicatorState& state, MPI_Comm comm);

}  // namespace a2av::capture
