#pragma once

#include <optional>
#include <span>

#include "core/base/quantile.hpp"
#include "core/trace/trace.hpp"

namespace a2av {

/// What an application's calls really cost it, in seconds, on the rank that spent longest in them.
struct Cost {
  Rank rank = 0;
  double spent = unknown;  ///< inside MPI, with calls that overlap counted once
  double wait = unknown;   ///< the part of it before the last rank came
  double run = unknown;
  double in_flight = unknown;  ///< from the starts to the completions, if some calls were nonblocking
  bool shared_cores = false;

  [[nodiscard]] double transfer() const { return spent - wait; }
  [[nodiscard]] double share_of_run() const {
    return run > 0 && !shared_cores ? std::min(1.0, spent / run) : unknown;
  }
};

Cost cost_of(const Trace& trace);
/// Of a trace with timestamps, or else zeros.
std::vector<double> spent_by_rank(const Trace& trace);

/// Calls that take less of a run are not worth a reader's time.
inline constexpr double least_share_of_run = 0.02;
inline bool is_sliver(const Cost& cost) { return cost.share_of_run() < least_share_of_run; }

/// Inside all calls, on all ranks. A call whose faults were not counted has those of the next like it that
/// were. `cohort_of_call` says which are alike. None if the trace has no counts.
std::optional<std::uint64_t> page_faults_of(const Trace& trace, std::span<const Id> cohort_of_call);

std::optional<std::uint64_t> page_faults_of(const Trace& trace);

/// The share of the trace's bytes that so many faults stand for, with the smallest pages.
double share_faulted(const Trace& trace, std::uint64_t faults);
/// Whether there are more faults than the first use of any program's memory gives.
bool maps_buffers_anew(const Trace& trace, std::optional<std::uint64_t> faults);

/// The most that memory which was given back and mapped again can have cost any rank, as a share of its run.
double paging_share(const Trace& trace);

}  // namespace a2av
