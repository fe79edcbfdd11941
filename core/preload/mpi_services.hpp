#pragma once

#include <mpi.h>

#include <functional>
#include <vector>

// Small uses of MPI that the modules share.

namespace a2av::preload {

int largest_tag();
/// Whether several threads may be inside MPI at once.
bool has_threads();

/// Of each member; MPI_UNDEFINED for a process of another launch. It throws if MPI refuses.
std::vector<int> ranks_in_world(MPI_Group group, MPI_Group world);

/// Makes progress, and leaves the request as it is. A request that has failed counts as complete.
bool is_complete(MPI_Request request);
/// Waits without keeping a processor busy, since ranks may come hours apart.
void sleep_until_complete(MPI_Request& request);
/// Ends a receive, whether or not its message has come.
void cancel_receive(MPI_Request& request);

/// Call it just after MPI_Init. `action` then runs as MPI_Finalize begins, but after the application's own
/// callbacks for that moment, for which other ranks may still be waiting. It must not throw.
void at_finalize(std::function<void()> action);

}  // namespace a2av::preload
