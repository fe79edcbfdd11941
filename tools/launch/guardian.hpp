#pragma once

#include <sys/types.h>

namespace a2av::launch {

/// A process that waits for this one to be killed. It then ends the command, and removes the work folders.
class Guardian {
 public:
  explicit Guardian(pid_t command);
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  ~Guardian();

 private:
  pid_t id_ = -1;
  int pipe_ = -1;
};

}  // namespace a2av::launch
