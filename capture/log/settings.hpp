#pragma once

#include <cstdint>
#include <string>

#include "capture/log/recorder.hpp"

namespace a2av::capture {

/// The A2AV_* variables (docs/capture.md).
struct Settings {
  std::string folder;
  bool sync_clocks = false;
  bool collectives = false;
  bool start_paused = false;
  bool probes = true;
  bool allow_shared_cores = false;
  std::uint64_t first_call = 0;
  std::uint64_t last_call = UINT64_MAX;
  std::uint64_t max_log_bytes = UINT64_MAX;
  std::string problem;  ///< a variable that could not be read, and so kept its default
};

Settings settings_from_environment();

/// Everything about this process that does not come from MPI. `job` is the launcher's name for it, if any.
ProcessInfo describe_process();

/// How long the process's first thread has been ready to run and without a core. None if Linux does not say.
std::optional<std::int64_t> queued_ns();

}  // namespace a2av::capture
