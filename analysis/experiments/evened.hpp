#pragma once

#include <span>

#include "core/trace/trace.hpp"

namespace a2av {

/// Whether in some pattern a rank sends or receives noticeably more than the mean.
bool has_imbalance(const Trace& trace);

/// Spreads each uneven pattern's bytes over all its ranks, in about as many messages. The bytes to self,
/// on-node and off-node each keep their sum, and the calls their form, so that only the imbalance changes.
void even_out(Trace& trace, std::span<const HostId> host_of_rank);

}  // namespace a2av
