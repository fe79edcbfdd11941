#pragma once

#include "capture/mpi/communicators.hpp"
#include "capture/mpi/hooks.hpp"

// What the hooks of the all-to-all family need to add their tallied calls to the summary.

namespace a2av::capture {

/// Of `count` elements. It is 0 for a handle that is plainly wrong.
Bytes bytes_in(std::int64_t count, MPI_Datatype type);

/// To the rank `peer` of that communicator. Nothing for MPI_PROC_NULL.
std::optional<Counted> counted_message(RestFunction function, const Members& members, int peer, Bytes bytes);
/// For the one member that describes the call. Call it from inside `guarded`.
Counted counted_collective(RestFunction function, CommunicatorState& state, Bytes bytes);
void mark_on_device(std::span<Counted> traffic);

/// Adds a call that has succeeded, and keeps its request. A persistent one's traffic waits for its starts.
/// Call it from inside `locked`.
void sum_with_request(Requests& requests, const Stay& stay, Mode mode, std::vector<Counted> traffic,
                      const MPI_Request* request, const OpenCall& call);

}  // namespace a2av::capture
