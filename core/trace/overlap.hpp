#pragma once

#include <span>
#include <vector>

#include "core/trace/trace.hpp"

// What follows from the ranks' own orders, when nonblocking or threaded calls overlap.

namespace a2av {

/// Whether the orders run to their end even if no call completes before all its ranks have started it.
/// An application that polls with MPI_Test can have orders that do not.
bool orders_are_safe(const Trace& trace);

/// Per call, the number of its epoch. Between two epochs no rank has a call in flight or out of turn.
std::vector<Id> epochs_of(const Trace& trace);

/// A *window* is an epoch in which calls overlap. In a pipelined one, some rank starts a call after it has
/// completed another, and so may use that one's buffers again.
enum class Overlap : std::uint8_t { none, window, pipelined };
/// Per epoch.
std::vector<Overlap> overlaps_of(const Trace& trace, std::span<const Id> epochs);

/// Lets things that are never alive in the same epoch share one resource, if they are of the same class.
/// `things` and `classes` are per call; a thing of `no_id` needs none. Returns a resource per call,
/// numbered by first use.
std::vector<Id> share_resources(std::span<const Id> things, std::span<const std::uint64_t> classes,
                                std::span<const Id> epochs);

}  // namespace a2av
