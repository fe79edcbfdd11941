#pragma once

#include <mpi.h>

#include <type_traits>
#include <vector>

// A process's number is its rank in MPI_COMM_WORLD, or in a session's "mpi://WORLD", which is the same. A
// program may have either or both, and any number of sessions, and end them in any order.

namespace a2av::capture {

/// MPI_Session, which the headers of MPI 3 lack.
using SessionHandle = std::conditional_t<std::is_pointer_v<MPI_Group>, void*, int>;

void note_world_model(bool initialised);
void note_session_begun(SessionHandle session);
void note_session_ending(SessionHandle session);
/// Whether MPI_COMM_WORLD or some session is there.
bool mpi_in_use();

struct WorldRank {
  int rank = 0;
  int ranks = 0;
};

// These throw if MPI refuses.

void check_mpi(int code);
WorldRank own_world_rank();
/// MPI_UNDEFINED for a process of another launch.
std::vector<int> world_ranks_of(MPI_Group group);

}  // namespace a2av::capture
