#pragma once

#include <span>
#include <vector>

#include "result/result.hpp"

namespace a2av {

struct Outcomes {
  Estimate baseline;             ///< what was spent as it is, or else the typical total
  double transfer = unknown;     ///< the same without waiting
  std::vector<Outcome> changes;  ///< clear savings first, and the largest first
  std::vector<Outcome> parts;

  /// Whether any experiment has a figure.
  [[nodiscard]] bool measured() const;
};

/// A change `saves` or `costs` if its whole interval is beyond this.
inline constexpr double least_saving = 0.05;

/// Whether more samples could hardly change what an experiment's ratio says.
bool is_decided(const Estimate& ratio);

/// The result must have an explanation.
Outcomes outcomes_of(const Result& result);

/// How many of a host's ranks measure its link together. One core seldom fills a fast one.
inline constexpr Rank max_link_streams = 8;

/// The median host's.
HostRates usual_rates(std::span<const HostRates> rates);

/// Per host, its rates over the usual ones where they are clearly lower, and otherwise 1. It is set only
/// beside hosts that were measured with as many of their `ranks`.
std::vector<HostRates> shortfalls(std::span<const HostRates> rates, std::span<const Rank> ranks);

}  // namespace a2av
