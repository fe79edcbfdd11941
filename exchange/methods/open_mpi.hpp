#pragma once

namespace a2av::exchange {

/// Before MPI_Init: lets the algorithm be switched within the launch.
void allow_open_mpi_algorithms();
/// After it: throws an Error that says why, if this library's cannot be.
void require_open_mpi_algorithms();
bool has_open_mpi_algorithms();

}  // namespace a2av::exchange
