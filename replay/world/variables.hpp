#pragma once

#include <string>

namespace a2av::replay {

/// The variables that this process's libraries say they have, a line each: MPI's control variables, UCX's,
/// and those of the C library's allocator. Asking disturbs MPI, so it comes after all measuring.
std::string known_variables();
/// The same, as NAME=VALUE wherever there is a value.
std::string variable_values();

}  // namespace a2av::replay
