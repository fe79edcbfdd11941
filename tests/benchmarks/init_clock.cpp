// It lies between capture and the MPI library.

#include <mpi.h>

#include "core/base/clock.hpp"

#pragma GCC visibility push(default)
double library_initialised = 0;

int MPI_Init(int* argc, char*** argv) {
  const int code = PMPI_Init(argc, argv);
  PMPI_Barrier(MPI_COMM_WORLD);
  library_initialised = static_cast<double>(a2av::monotonic_ns()) / 1e9;
  return code;
}
#pragma GCC visibility pop
