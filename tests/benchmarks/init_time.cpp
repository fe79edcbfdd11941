// Prints the longest time that a rank's MPI_Init took beyond the library's own.

#include <mpi.h>

#include "core/base/clock.hpp"

#include <cstdio>

extern double library_initialised;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  double added = static_cast<double>(a2av::monotonic_ns()) / 1e9 - library_initialised;
  MPI_Allreduce(MPI_IN_PLACE, &added, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0 && library_initialised > 0) std::printf("%.2f\n", added);
  MPI_Finalize();
}
