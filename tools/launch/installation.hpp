#pragma once

#include <string>
#include <vector>

namespace a2av::launch {

/// The folder of liba2av_capture.so. Throws if it is not there, or cannot be preloaded from there.
std::string library_folder();

/// The ABIs that this installation can record: "openmpi", "mpich" and "standard", or some of them.
std::vector<std::string> installed_recorders();

/// Throws if it can tell that a program of the command uses an MPI library that there is no recorder for.
void require_recorders(const std::vector<std::string>& command);

/// Throws a UsageError if an MPI program follows the launcher. `command` is ours, which adds a2av-replay.
void require_launcher_alone(const std::vector<std::string>& launcher, std::string_view command,
                            std::string_view example);

}  // namespace a2av::launch
