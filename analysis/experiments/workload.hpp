#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/experiments/mode.hpp"
#include "core/base/named.hpp"
#include "core/result_format/result.hpp"
#include "core/trace/device.hpp"
#include "generators/transforms/rescale.hpp"

namespace a2av {

/// What a tuned allocator does with an application's pages: it keeps them, as they are or as huge ones.
inline constexpr auto kept_page_names =
    std::to_array<Named<Pages>>({{"mapped", Pages::undetermined}, {"huge", Pages::huge}});

struct WorkloadOptions {
  std::string path;
  ReplayMode mode = ReplayMode::patterns;
  bool rescale = false;
  std::optional<double> scale_bytes;
  bool keep_shares = false;
  std::optional<Pages> kept_pages{};
  std::optional<Keep> keep{};          ///< by default the total, or for a shipped trace the bytes of a rank
  std::optional<MemoryKind> memory{};  ///< by default, the trace's
};

/// A trace made ready for this launch. Only process 0 has one, and only until the plans are out.
struct Workload {
  std::string name;  ///< of its file
  ReplayMode mode = ReplayMode::patterns;
  Trace trace{};
  TraceSource source{};
  std::vector<std::string> warnings{};  ///< where the replay departs from the application
  bool lost_orders = false;             ///< calls that overlapped are made one by one
};

/// Scales the trace, and throws an Error if it does not fit the launch. Without processes, it keeps
/// its own ranks. `has_threads` is whether MPI lets several threads call it at once.
Workload workload_of(Trace original, const WorkloadOptions& options, std::span<const HostId> host_of_process,
                     bool has_threads);

}  // namespace a2av
