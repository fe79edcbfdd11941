#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "analysis/statistics/ranking.hpp"

namespace a2av {

/// No change is advised that could save less of the run.
inline constexpr double least_saving_of_run = 0.01;

/// By what their remedy takes: a setting, another launch, other hardware, or a change to the application.
inline constexpr auto causes_by_effort =
    std::to_array<std::string_view>({"exchange", "buffers", "placement", "slow host", "nodes", "links",
                                     "latency", "datatypes", "arrival", "computing", "imbalance"});

/// `causes` have the largest saving first. Those that cannot be told from it move to the front, with the
/// cheapest remedy first. Returns how many they are.
template <class Cause, class Saving, class Name>
std::size_t bring_ties_forward(std::vector<Cause>& causes, Saving saving_of, Name name_of) {
  if (causes.empty()) return 0;
  const Estimate most = saving_of(causes[0]);
  const auto others = std::stable_partition(causes.begin() + 1, causes.end(), [&](const Cause& cause) {
    const Estimate own = saving_of(cause);
    return own.low > 0 && most.low > 0 &&
           is_tie({most.value / own.value, most.low / own.high, most.high / own.low});
  });
  std::ranges::stable_sort(causes.begin(), others, {}, [&](const Cause& cause) {
    return std::ranges::find(causes_by_effort, name_of(cause));
  });
  return static_cast<std::size_t>(others - causes.begin());
}

}  // namespace a2av
