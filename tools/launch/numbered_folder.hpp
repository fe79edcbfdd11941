#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/launch/queue.hpp"

namespace a2av::launch {

struct LaunchesOptions {
  std::string folder;
  std::vector<std::string> launcher;
  std::string trace;
  std::uint64_t trace_identity = 0;
  std::uint64_t rest_identity = 0;
  std::vector<std::string> flags;  ///< of the replay
  std::uint64_t launches = 0;
  TimeLimit limit;  ///< for all of them
  bool force = false;
  bool own_seeds = false;  ///< each launch gets its number as its seed
};

/// Makes the launches FOLDER/1, FOLDER/2 and so on, as far as the folder lacks them. It refuses to mix them
/// with those of another trace, launch line or MPI setting. With `force` it starts again, and the earlier
/// launches go once the new ones are all there. Returns the launches that the folder now has, if they are
/// this command's. The time may have run out before the last.
std::vector<Result> make_launches(const LaunchesOptions& options);

/// Whether `make_launches` has written it.
bool is_launches_folder(const std::string& folder);

}  // namespace a2av::launch
