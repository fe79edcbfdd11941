#pragma once

#include "core/placement/policies/proposal.hpp"
#include "model/engine/wiring.hpp"
#include "model/platform/parameters.hpp"

namespace a2av::model {

/// Gives each of the proposal's policies its predicted times, unless that would take too long.
void add_times(Proposal& proposal, const Trace& trace, const Wiring& wiring, const ParameterSets& platform);

}  // namespace a2av::model
