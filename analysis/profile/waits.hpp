#pragma once

#include "core/base/quantile.hpp"
#include "core/trace/trace.hpp"

// Where the time in all of MPI goes, and whose computing the others wait for. Times are seconds of the whole
// run. Those from a timeline of excerpts are estimates.

namespace a2av {

/// One rank's calls at one of the timeline's sites.
struct SiteTimes {
  Rank rank = 0;
  Id site = 0;
  double calls = 0;
  double spent = 0;
  double wait = 0;
  double computing = 0;    ///< before them
  double caused = 0;       ///< what its excess over the other ranks' costs the job
  double ratio = unknown;  ///< its computing for a call over theirs
  bool lasting = false;    ///< that excess is no chance
};

/// The calls of a function or a site, on the rank that spent longest in them.
struct CallsCost {
  std::string function;
  Id site = no_id;  ///< among the timeline's
  Rank rank = 0;
  double calls = 0;
  double spent = 0;
  double wait = unknown;
  double mean = 0;  ///< spent, over all ranks

  [[nodiscard]] double transfer() const { return spent - wait; }
};

/// The rank whose lasting delays cost most.
struct LateRank {
  SiteTimes worst;  ///< of them
  double caused = 0;
  double ratio = unknown;  ///< of all its computing over the others' mean
};

struct Waits {
  std::vector<CallsCost> functions{};  ///< the costliest first, like the sites
  std::vector<CallsCost> sites{};
  std::vector<SiteTimes> times{};   ///< by rank
  std::vector<SiteTimes> delays{};  ///< those that cost anything, the worst first
  std::optional<LateRank> late_rank{};
  double run = unknown;
  // What the job loses while ranks wait for computing.
  double lasting = 0;  ///< the same ranks are late each time
  double noise = 0;    ///< now one is late, and now another
  double turns = 0;    ///< none computes longer, but they compute one after another
};

/// Without a timeline it has only functions, and they have no waits. Nor have they where clocks were not
/// compared.
Waits waits_of(const Trace& trace);

}  // namespace a2av
