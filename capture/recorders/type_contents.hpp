#pragma once

#include <mpi.h>

#include <optional>

#include "core/base/datatype.hpp"

namespace a2av::capture {

/// Whether it lasts as long as MPI does.
bool is_predefined(MPI_Datatype type);

/// Where the bytes of a valid, non-empty datatype lie. Nothing for a distributed array, or past `Datatype`'s
/// limits.
std::optional<Datatype> describe_datatype(MPI_Datatype type);

}  // namespace a2av::capture
