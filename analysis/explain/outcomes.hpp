#pragma once

#include <span>
#include <vector>

#include "core/result_format/result.hpp"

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

}  // namespace a2av
