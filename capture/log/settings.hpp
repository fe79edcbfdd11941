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
  bool timeline = true;
  bool allow_shared_cores = false;
  std::uint64_t first_call = 0;
  std::uint64_t last_call = UINT64_MAX;
  std::uint64_t max_log_bytes = UINT64_MAX;
  std::string problem;  ///< a variable that could not be read, and so kept its default
};

Settings settings_from_environment();

/// Everything about this process that does not come from MPI. `job` is the launcher's name for it, if any.
ProcessInfo describe_process();

/// Of this process, so far.
struct CoreUse {
  std::int64_t now_ns = 0;
  std::int64_t running_ns = 0;            ///< of all its threads
  std::optional<std::int64_t> queued_ns;  ///< its first thread, ready and without a core; if Linux says
  std::int64_t interrupted_ns = 0;        ///< what its cores spent on interrupts, on average
};

CoreUse core_use();

/// How long the first thread waited for a core that another process held.
std::optional<std::int64_t> queued_between(const CoreUse& start, const CoreUse& now);

}  // namespace a2av::capture
