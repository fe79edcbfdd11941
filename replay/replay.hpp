#pragma once

#include "replay/options.hpp"

namespace a2av::replay {

/// Collective: the whole replay, between MPI_Init and MPI_Finalize. Throws Stop on every rank if it fails.
/// Returns the exit status.
int replay_trace(const Options& options, bool has_threads);

}  // namespace a2av::replay
