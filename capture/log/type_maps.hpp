#pragma once

#include <cstdint>
#include <stdexcept>

#include "core/base/datatype.hpp"

// The two steps that MPI's datatype constructors are made of. They leave extents alone, and merge what is
// contiguous. A datatype without blocks is empty.

namespace a2av::capture {

/// Thrown past `Datatype`'s limits, and for what has no description.
struct IndescribableType : std::exception {};

/// Throws on overflow.
std::int64_t times(std::int64_t a, std::int64_t b);

Datatype repeated(Datatype type, std::int64_t count, std::int64_t stride);
/// Adds `part` after the bytes of `whole`, at `offset`.
void append(Datatype& whole, const Datatype& part, std::int64_t offset);

}  // namespace a2av::capture
