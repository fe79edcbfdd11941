#pragma once

#include <span>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av {

/// One order of all calls that agrees with the order in which each rank started its own, wherever one exists.
///
/// Calls that no rank orders go by their depth in the chain of calls, then by their first rank. Times play
/// no part, so every run of an application gives the same numbering.
/// `members[call]` is null for a call that no rank starts.
std::vector<Id> merge_orders(const std::vector<std::span<const Id>>& starts,
                             const std::vector<const Group*>& members);

}  // namespace a2av
