#pragma once

#include <map>
#include <string>
#include <vector>

namespace a2av::cli {

using Environment = std::map<std::string, std::string>;

struct Launch {
  std::vector<std::string> command;
  Environment environment;
};

/// Whether the command may give only some of its ranks the preload: it has several programs, and handles
/// their environments itself.
bool may_preload_unevenly(const std::vector<std::string>& command);

/// Adds the library to the preloads, sets `settings`, and arranges for all that to reach the ranks on other
/// hosts, under Open MPI's mpirun, MPICH's mpiexec and srun. `library_folder` holds liba2av_capture.so.
Launch with_capture(Launch launch, const std::string& library_folder, const Environment& settings);

}  // namespace a2av::cli
