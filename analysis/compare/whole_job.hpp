#pragma once

#include <array>
#include <string>
#include <vector>

#include "result/result.hpp"

namespace a2av {

enum class JobPart { computing, all_to_all, point_to_point, collectives, one_sided, io };
inline constexpr std::size_t job_parts = 6;

/// In seconds. A part that is not replayed has no `here` and `there`.
struct PartPrediction {
  double measured = unknown;  ///< the mean over the ranks
  double here = unknown;
  double there = unknown;
  double predicted = unknown;
};

/// Why there is no figure for the whole run.
enum class Unforeseeable {
  no_times,
  no_rest,
  incomplete,
  shared_cores,
  left_out,
  one_sided,
  management,
  device,
  rest_not_replayed,
  swapped
};

/// An application on another platform: its measured run, plus what its replay takes longer there than here.
struct WholeJob {
  std::string name;  ///< of the trace
  double compute_ratio = 1;
  double spent = unknown;
  Estimate predicted_spent;
  double run = unknown;
  Estimate predicted_run;
  std::array<PartPrediction, job_parts> parts{};
  std::optional<Unforeseeable> obstacle;
  bool here_is_foreign = false;  ///< it has other hosts or another MPI library than the capture
};

/// `compute_ratio` is the computing time there ÷ here. Throws an Error unless both sides made the trace's
/// calls.
WholeJob whole_job(const Trace& trace, const std::string& name, const Platform& here, const Platform& there,
                   double compute_ratio);

}  // namespace a2av
