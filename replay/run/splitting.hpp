#pragma once

#include <deque>

#include "exchange/methods/communicator.hpp"
#include "replay/plan/plan.hpp"

namespace a2av::replay {

/// Collective over all processes: builds the plan's communicators. `node` is equal for the processes of one
/// host.
std::deque<exchange::Communicator> split_communicators(const Plan& plan, std::uint64_t node);

}  // namespace a2av::replay
