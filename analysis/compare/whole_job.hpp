#pragma once

#include <array>
#include <string>
#include <vector>

#include "analysis/launches/platform.hpp"
#include "analysis/profile/breakdown.hpp"
#include "core/result_format/obstacles.hpp"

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

/// An application on another platform.
struct WholeJob {
  std::string name;  ///< of the trace
  std::string here;  ///< the platforms' names; this one may be empty
  std::string there;
  double compute_ratio = 1;
  double spent = unknown;
  Estimate predicted_spent;
  double run = unknown;
  Estimate predicted_run;
  std::array<PartPrediction, job_parts> parts{};
  std::optional<Unforeseeable> obstacle;
  std::string reason;   ///< the trace's or the result's own words for that, if it has any
  bool played = false;  ///< the side there ran the timeline; otherwise the model had only the summary
  bool here_is_foreign = false;  ///< it has other hosts or another MPI library than the capture
};

/// `here` is a replay where the job was captured, or null. `compute_ratio` is the computing time there ÷
/// here, and by default that of the replay there. Throws an Error unless the sides made the trace's calls.
WholeJob whole_job(const Trace& trace, const std::string& name, const Platform* here, const Platform& there,
                   std::optional<double> compute_ratio);

/// Whether it replayed or simulated the calls of that trace, as they are.
bool is_of_job(const Platform& side, const Trace& trace);

/// What keeps a trace from standing for its job anywhere.
std::optional<Unforeseeable> obstacle_to_playing(const Trace& trace);

/// What a small message and a byte cost on a platform, in seconds. Each errs on the slow side.
struct Prices {
  double message = unknown;
  double byte = unknown;
};

/// Whether calls that no replay makes could take a notable part of a run of `run_s` on that many hosts.
std::optional<Unforeseeable> unreplayed_obstacle(const Trace& trace, const Breakdown& breakdown,
                                                 std::size_t hosts, const Prices& prices, double run_s);

/// Either of those, or buffers on a GPU, which the model does not know.
std::optional<Unforeseeable> obstacle_to_modelling(const Trace& trace, std::size_t hosts,
                                                   const Prices& prices);

}  // namespace a2av
