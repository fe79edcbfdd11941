#pragma once

#include <span>

#include "tools/suite/kit.hpp"

namespace a2av::suite {

/// The member, fitted to hosts that have these numbers of ranks. The same hosts give the same trace in every
/// release, or scores would not compare.
Trace member_trace(const Kit& kit, const Member& member, std::span<const Rank> ranks_by_host);

}  // namespace a2av::suite
