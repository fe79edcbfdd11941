#pragma once

#include "replay/job/interrupts.hpp"

namespace a2av::replay {

/// One rank's steps in an excerpt. All steps of one message or collective have the same *anchor*: the moment
/// at which the last of them began. A part of the run is played with all that is anchored in it.
struct AnchoredSteps {
  std::vector<Step> steps;
  std::vector<std::int64_t> anchors_ns;
};

/// Its sends are detached where they must be, and its computing is without interrupts. Throws an Error or an
/// Unplayable.
std::vector<AnchoredSteps> anchor_steps(const Trace& trace, const Excerpt& excerpt, Interrupts& interrupts);

/// A communicator of the timeline, as one of its members makes it.
struct JobCommunicator {
  Id id = 0;
  Id split = 0;  ///< those of one split have no rank in common
  Rank position = 0;
  Rank ranks = 0;
};

/// What one rank needs to play its part in the whole job.
struct JobPlan {
  std::vector<JobCommunicator> communicators;  ///< by id
  std::vector<AnchoredSteps> excerpts;
  std::vector<Id> probing_sites{};  ///< in order; a poll from any other site is a Test
};

struct ExcerptBounds {
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
};

/// What all processes know of the job.
struct JobTotals {
  std::int64_t run_ns = 0;
  double bytes = 0;  ///< that passed between ranks in the whole run, by the exact summary
  double steps = 0;  ///< that a rank has with others in the whole run, on average
  double calls = 0;  ///< likewise, with the polls of working loops
  Id splits = 0;
  Interrupts::Totals interrupts{};
};

/// What a collective's member sends to the others, as `JobTotals::bytes` counts it.
inline double bytes_of_member(RestFunction function, Bytes block, std::size_t ranks) {
  const auto others = static_cast<double>(ranks - 1);
  return static_cast<double>(block) * (function == RestFunction::alltoall ? others : others / (others + 1));
}

/// Cuts a trace's timeline into the plans of its ranks.
struct JobPlans {
  /// Throws as `anchor_steps` does. It builds the communicators once for each of `placements`.
  JobPlans(const Trace& trace, std::size_t placements);

  JobTotals totals;
  std::vector<ExcerptBounds> excerpts;
  std::vector<std::string> encoded;  ///< per rank
};

/// Larger messages and blocks are cut to `most_bytes`.
JobPlan decode_job_plan(std::string_view bytes, Bytes most_bytes = UINT64_MAX);

}  // namespace a2av::replay
