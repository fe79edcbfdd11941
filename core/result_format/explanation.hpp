#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/ids.hpp"
#include "core/base/quantile.hpp"

namespace a2av {

/// The cause of an experiment on the model that makes two of the others' changes at once.
inline constexpr std::string_view two_changes = "two changes";

/// A condition that differs from another, usually the result's first, in one thing.
struct Experiment {
  Id condition = 0;
  /// placement, imbalance, datatypes, arrival, buffers, exchange or slow host; on the model also links,
  /// latency, nodes and computing. Empty for a part of the traffic, which is no change that anyone can make.
  std::string cause;
  std::string change;
  std::string how{};
  /// False for a placement that lowers no load. Whatever it measures, it claims no gain.
  bool plausible = true;
  /// The condition that it differs from. Messages of other sizes cannot keep their derived datatypes, so they
  /// are set beside contiguous ones.
  Id against = 0;
  /// What it spent ÷ what that one did, on the same calls; for a part of the traffic, in transfer. Results
  /// without it are judged by their totals.
  std::optional<Estimate> ratio{};
  std::optional<Estimate> run_ratio{};  ///< the same for the whole run, where the model ran the timeline
};

/// What --explain adds to a result.
struct Explanation {
  std::vector<Experiment> experiments;
  double limit = unknown;  ///< the total, if each call took only what its busiest host needs at its rates
};

struct Outcome {
  Experiment experiment;
  Estimate total;          ///< the typical one; for a part of the traffic, its transfer
  double saved = unknown;  ///< seconds
  Estimate saving;         ///< as a share of what the first condition spent
  std::string verdict;     ///< saves, costs, no change or unclear
  Estimate of_run{};       ///< the saving as a share of the whole run, if that is known
};

}  // namespace a2av
