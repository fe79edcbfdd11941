// Preloaded, it has each rank print the length of its run. That is the job as it runs without capture.
// It has both names of each function, since Open MPI's Fortran bindings call the second.

#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <cstdio>

namespace {

double began = 0;
/// WRF sends its standard error to a file.
const int launchers_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);

template <class... Arguments>
int call_library(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

int begin(int code) {
  PMPI_Barrier(MPI_COMM_WORLD);
  began = PMPI_Wtime();
  return code;
}

}  // namespace

#pragma GCC visibility push(default)
int PMPI_Init(int* argc, char*** argv) { return begin(call_library("PMPI_Init", argc, argv)); }
int PMPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return begin(call_library("PMPI_Init_thread", argc, argv, required, provided));
}
int PMPI_Finalize() {
  dprintf(launchers_error, "run_clock %f\n", PMPI_Wtime() - began);
  return call_library("PMPI_Finalize");
}

int MPI_Init(int* argc, char*** argv) { return PMPI_Init(argc, argv); }
int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return PMPI_Init_thread(argc, argv, required, provided);
}
int MPI_Finalize() { return PMPI_Finalize(); }
#pragma GCC visibility pop
