#pragma once

#include <span>

#include "core/trace/trace.hpp"

namespace a2av::model {

/// A few calls on the ranks of a launch, each bound by as few of the parameters as can be.
Trace probe_trace(std::span<const HostId> host_of_rank);

}  // namespace a2av::model
