#pragma once

#include <string>

namespace a2av::replay {

/// The variables that this process's libraries say they have, a line each: MPI's control variables, UCX's,
/// and those of the C library's allocator. Asking disturbs MPI, so it comes after all measuring.
std::string known_variables();

}  // namespace a2av::replay
