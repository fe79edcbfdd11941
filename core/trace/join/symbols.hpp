#pragma once

#include <cstdint>
#include <vector>

#include "core/trace/trace.hpp"

namespace a2av {

/// Drops the frames of MPI's own language bindings, and gives the others a function, file and line where
/// their binary is still here, has not changed since `run_wall_ns`, and says. Inlined calls become frames.
void resolve_sites(std::vector<Site>& sites, std::int64_t run_wall_ns);

}  // namespace a2av
