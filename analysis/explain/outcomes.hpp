#pragma once

#include <span>
#include <vector>

#include "core/result_format/result.hpp"

namespace a2av {

struct Outcomes {
  Estimate baseline;               ///< what was spent as it is, or else the typical total
  double transfer = unknown;       ///< the same without waiting
  std::vector<Outcome> changes{};  ///< clear savings first, and the largest first
  std::vector<Outcome> parts{};
  std::vector<Outcome> causes{};  ///< each cause's best change, if it saves; the main ones first
  std::size_t tied = 0;   ///< so many of those cannot be told apart, and have the cheapest remedy first
  std::size_t open = 0;   ///< changes that are unclear, and may still save
  bool measured = false;  ///< some experiment has a figure
  Estimate run{};         ///< the whole one as it is, if it was played
  bool by_run = false;    ///< the changes were made to the whole run, and are judged by it
};

/// A change `saves` or `costs` if its whole interval is beyond this.
inline constexpr double least_saving = 0.05;

/// Whether more samples could hardly change what an experiment's ratio says.
bool is_decided(const Estimate& ratio);

/// The launches must have the same experiments.
Outcomes outcomes_of(std::span<const Result> launches);
inline Outcomes outcomes_of(const Result& result) { return outcomes_of({&result, 1}); }

}  // namespace a2av
