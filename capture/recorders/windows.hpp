#pragma once

#include <mpi.h>

namespace a2av::capture {

/// Call it whenever MPI has been started anew.
void start_tracking_windows();

/// Of a one-sided call's target. It is MPI_UNDEFINED for a process of another launch, and for arguments that
/// are plainly wrong. Throws if MPI refuses.
int world_rank_of(MPI_Win window, int target);

}  // namespace a2av::capture
