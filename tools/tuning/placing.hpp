#pragma once

#include <span>
#include <string>

#include "core/trace/trace.hpp"
#include "tools/launch/child.hpp"

// A placement among the settings: giving it to the launcher, and checking that it was followed.

namespace a2av::tuning {

// Open MPI 5 and Intel MPI take a placement only as an option. `a2av run` makes one of these.
inline constexpr const char* rankfile_variable = "A2AV_RANKFILE";
inline constexpr const char* machinefile_variable = "A2AV_MACHINEFILE";

/// The command with the option that the variables need, and without those that would overrule or refuse them.
std::vector<std::string> placing_command(const std::vector<std::string>& command,
                                         const launch::Environment& variables);

/// The first rank that is not where the variables' file says, in words. Empty if all are, or there is no
/// file.
std::string misplacement(const launch::Environment& variables, const std::vector<std::string>& hosts,
                         std::span<const Process> processes);

}  // namespace a2av::tuning
