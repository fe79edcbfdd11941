#pragma once

#include "analysis/profile/waits.hpp"

namespace a2av {

/// In seconds from the start of the step.
struct Period {
  double from = 0;
  double to = 0;
};

/// A rank computes wherever it is in no call.
struct RankInStep {
  Rank rank = 0;
  std::vector<Period> calls{};
  std::vector<Period> waits{};
};

/// The timeline around one call at the site of the worst delay, or else at the costliest site. It reaches
/// from the end of the call before that one to the end of the next. Half of the computing at that site comes
/// in stretches that are no longer than this call's.
struct TypicalStep {
  double begin = 0;  ///< in the run
  double length = 0;
  std::vector<RankInStep> ranks{};  ///< evenly spread, and with the rank of that call
  std::optional<SiteTimes> delay{};
  Period delayed{};  ///< the computing before that call
};

/// Periods that lie closer together than a drawing can show are joined.
std::optional<TypicalStep> typical_step_of(const Trace& trace, const Waits& waits, Rank most_ranks);

}  // namespace a2av
