#pragma once

#include <functional>
#include <optional>

#include "replay/rest/rest_plan.hpp"

namespace a2av::replay {

/// Both give the same answer on every process, so all make the same choices.
struct RestBench {
  std::function<double(Id step, std::uint64_t turns)> time;  ///< of one turn
  std::function<double()> elapsed;
};

/// Per round, what one turn of each step takes. A step gets as much of a round as it has of the whole. Rounds
/// end when the total is tight, or after `rounds`, or at about `budget_s`. There are none if one turn of each
/// step takes longer than `limit_s`.
std::vector<std::vector<double>> time_steps(std::span<const StepTerms> steps, const RestBench& bench,
                                            std::optional<std::uint64_t> rounds, double budget_s,
                                            double limit_s);

}  // namespace a2av::replay
