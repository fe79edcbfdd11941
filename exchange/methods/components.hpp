#pragma once

#include <string>

// Which parts of the MPI library are at work. Each is empty where that cannot be told.

namespace a2av::exchange {

std::string library_version();
/// Open MPI's component that takes MPI_Alltoallv on MPI_COMM_WORLD: "tuned", "hcoll", "ucc" and so on.
std::string alltoallv_component();

/// What carries messages: Open MPI's "ob1", "ucx" or "cm", or MPICH's "ucx" or "ofi".
std::string transport_component();

}  // namespace a2av::exchange
