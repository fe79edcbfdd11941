#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace a2av::launch {

struct RunningProcess {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t session = 0;
  std::string name;  ///< of its program, cut to 15 letters
};

/// Those on this host that have not ended.
std::vector<RunningProcess> running_processes();

/// The outermost launchers among `root` and its descendants.
std::vector<pid_t> launchers_under(pid_t root, const std::vector<RunningProcess>& processes);

}  // namespace a2av::launch
