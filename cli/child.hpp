#pragma once

#include "cli/launch_environment.hpp"

namespace a2av::cli {

Environment own_environment();

/// Runs the command, passes on the signals that this process is sent, and returns its exit status as a shell
/// would. Afterwards only SIGINT and SIGKILL end this process, so that a batch system's warning does not.
int run_child(const Launch& launch);

}  // namespace a2av::cli
