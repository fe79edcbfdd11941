#pragma once

namespace a2av::replay {

/// One process's own exit - entry and wait.
struct ProcessTimes {
  double time = 0;
  double wait = 0;
};

}  // namespace a2av::replay
