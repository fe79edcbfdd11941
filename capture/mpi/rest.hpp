#pragma once

#include "capture/mpi/communicators.hpp"
#include "capture/mpi/hooks.hpp"

// What the hooks of the all-to-all family need to add their tallied calls to the summary.

namespace a2av::capture {

/// Of `count` elements. With none, any handle will do.
Bytes bytes_in(std::int64_t count, MPI_Datatype type);

/// To the rank `peer` of that communicator. Nothing for MPI_PROC_NULL.
std::optional<Counted> counted_message(RestFunction function, const Members& members, int peer, Bytes bytes);
/// For the one member that describes the call. Call it from inside `guarded`.
Counted counted_collective(RestFunction function, CommunicatorState& state, Bytes bytes);

/// Adds a call that has succeeded. A persistent one's traffic waits for its starts. Call it from inside
/// `guarded`.
void sum_call(RestClass rest_class, Mode mode, std::vector<Counted> traffic, const MPI_Request* request,
              std::int64_t entered, std::int64_t left);

}  // namespace a2av::capture
