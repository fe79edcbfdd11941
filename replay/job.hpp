#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/result.hpp"
#include "replay/options.hpp"
#include "trace/trace.hpp"

namespace a2av::replay {

/// A trace made ready for this launch. Only rank 0 has one, and only until the plans are out.
struct Job {
  Trace trace;
  bool recorded_arrival = false;  ///< whether that is the default
  bool recorded_buffers = false;
  std::optional<Result> application;  ///< its own times, if they can be set beside the replay's
  std::vector<std::string> warnings;
};

/// Reads, scales and checks the trace. Throws an Error if it cannot be replayed on `ranks` with these
/// options. Without `ranks`, the trace keeps its own.
Job load_job(const Options& options, std::optional<Rank> ranks);

/// `options.output`, or a new folder under results/, which no other replay can take.
std::string claim_result_folder(const Options& options);

}  // namespace a2av::replay
