#pragma once

#include "model/engine/wiring.hpp"
#include "model/platform/parameters.hpp"
#include "placement/policies/proposal.hpp"

namespace a2av::model {

/// Gives each of the proposal's policies its predicted times, unless that would take too long.
void add_times(Proposal& proposal, const Trace& trace, const Wiring& wiring, const PlatformModel& platform);

}  // namespace a2av::model
