#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/profile/profile.hpp"
#include "analysis/profile/waits.hpp"

namespace a2av {

inline constexpr double notable_imbalance = 1.25;

/// What the model says of a trace. Each is a share of the calls' time, with its range.
struct PredictedSavings {
  std::string algorithm;
  bool algorithm_by_fit = false;
  Estimate all_at_once{};  ///< by the exchange `sparse`, or a window where the partners are many
  Estimate page_faults{};
  Estimate balance{};
  Estimate network{};  ///< if it cost nothing
};

enum class Cause {
  shared_cores,       ///< so that no time can be trusted
  late_rank,          ///< the same ranks compute longer than the others
  noise,              ///< now one does, and now another
  turns,              ///< ranks compute one after another
  sliver,             ///< the calls hardly matter to the run
  waiting_elsewhere,  ///< in a collective that was only counted
  time_elsewhere,
  no_bytes,
  late_ranks,
  page_faults,
  algorithm,
  imbalance,
  off_node,
  to_self,
  empty_cells
};

struct Finding {
  Cause cause = Cause::sliver;
  double saving = unknown;  ///< the share of the calls' time that it could save
  Estimate predicted{};     ///< the same with its range, if it comes from the model
  Id subject = no_id;       ///< its place among the tallies, or among the profile's patterns or cohorts
};

struct Findings {
  std::vector<Finding> ranked;  ///< the largest saving first, and those that have no figure last
  std::optional<PredictedSavings> savings;
  std::size_t tied = 0;  ///< so many of the first cannot be told apart, and have the cheapest remedy first
};

Findings findings_of(const Trace& trace, const Profile& profile, std::optional<PredictedSavings> savings,
                     const Waits& waits = {});

}  // namespace a2av
