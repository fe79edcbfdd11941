#pragma once

#include "core/trace/trace.hpp"

namespace a2av {

/// Times lie within this of zero, about 36 years, so that their sums and differences cannot overflow.
inline constexpr std::int64_t max_time_ns = std::int64_t{1} << 60;

/// Throws an Error unless every index is in range and every invariant of the model holds.
/// All other code relies on that, and both reading and writing a trace check it.
void validate(const Trace& trace);

}  // namespace a2av
