#pragma once

#include <string>
#include <vector>

#include "analysis/statistics.hpp"
#include "trace/trace.hpp"

namespace a2av {

struct Result;

/// A variant that differs from the result's first in one thing.
struct Experiment {
  Id variant = 0;
  /// placement, imbalance, arrival, buffers, exchange or slow host. Empty for a part of the traffic, which is
  /// no change that anyone can make.
  std::string cause;
  std::string change;
  std::string how{};
  /// False for a placement that lowers no load. Whatever it measures, it claims no gain.
  bool plausible = true;
};

/// What a host delivered to a plain stream of large messages, in bytes per second.
struct HostRates {
  double on_node = unknown;
  double sent = unknown;
  double received = unknown;
};

/// What --explain adds to a result.
struct Explanation {
  std::vector<Experiment> experiments;
  std::vector<HostRates> rates;  ///< per host
  double limit = unknown;  ///< the total, if each call took only what its busiest host needs at those rates
};

struct Outcome {
  Experiment experiment;
  Estimate total;
  double saved = unknown;  ///< seconds
  Estimate saving;         ///< as a share of the first variant's total
  std::string verdict;     ///< saves, costs, no change or unclear
};

struct Outcomes {
  Estimate baseline;
  std::vector<Outcome> changes;  ///< clear savings first, and the largest first
  std::vector<Outcome> parts;
};

/// The result must have an explanation.
Outcomes outcomes_of(const Result& result);

/// How many of a host's ranks measure its link together. One core seldom fills a fast one.
inline constexpr Rank max_link_streams = 8;

/// Per host, its rates over the usual ones where they are clearly lower, and otherwise 1. It is set only
/// beside hosts that were measured with as many of their `ranks`.
std::vector<HostRates> shortfalls(std::span<const HostRates> rates, std::span<const Rank> ranks);

/// What the rates say, in plain words.
std::vector<std::string> rate_findings(const Result& result);

}  // namespace a2av
