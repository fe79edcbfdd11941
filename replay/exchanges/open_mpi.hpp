#pragma once

#include <string>

namespace a2av::replay {

/// Call it before MPI_Init: Open MPI lets its algorithm be switched only with dynamic rules on.
void allow_open_mpi_algorithms();

/// Throws an Error unless this MPI library lets its MPI_Alltoallv algorithm be switched.
void require_open_mpi_algorithms();

/// The mpirun flags that give an application that algorithm.
std::string open_mpi_flags(int algorithm);

}  // namespace a2av::replay
