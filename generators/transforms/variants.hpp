#pragma once

#include <array>
#include <functional>
#include <string>

#include "core/trace/trace.hpp"
#include "generators/families/shape.hpp"

// A variant keeps a trace's calls, weights and order. Each pattern remembers its origin, and two patterns
// stay two even if they become equal. Timings are dropped where the matrices change.

namespace a2av {

/// A copy to be changed in the way that `step` describes.
Trace begin_variant(const Trace& trace, const std::string& step);

/// Gives up each form that a matrix no longer allows: in place needs symmetry, MPI_Alltoall equal cells, and
/// an intercommunicator no message within a side.
void fit_forms(Trace& trace);

/// Each message is rounded on its own, and none becomes empty.
Trace with_scaled_bytes(const Trace& trace, double factor);
Trace with_transposed(const Trace& trace);

enum class Balance { ranks, pairs, dense };
inline constexpr auto balance_names = std::to_array<Named<Balance>>(
    {{"ranks", Balance::ranks}, {"pairs", Balance::pairs}, {"dense", Balance::dense}});
Trace with_balance(const Trace& trace, Balance balance);

/// Keeps each pattern's total and number of messages. Empty patterns and those of one rank stay as they are.
Trace with_skew(const Trace& trace, double imbalance, Side side);

/// The calls that `keeps` accepts, with their timings and patterns. `step` says which those are.
Trace part_of(const Trace& trace, const std::string& step, const std::function<bool(const Call&)>& keeps);
/// The calls of the `count` heaviest patterns.
Trace heaviest_part(const Trace& trace, std::size_t count);

}  // namespace a2av
