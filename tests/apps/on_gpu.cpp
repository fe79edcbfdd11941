// on_gpu DRIVER device|host: calls with buffers in the memory of a stand-in driver, or beside it.
// With GPU_AWARE_MPI it is a library that stands in for such an MPI, and touches no buffer.

#include <dlfcn.h>
#include <unistd.h>

#include <string>

#include "tests/apps/traffic.hpp"

#ifdef GPU_AWARE_MPI
int MPI_Alltoallv(const void* /*send*/, const int* /*counts*/, const int* /*offsets*/, MPI_Datatype /*type*/,
                  void* /*receive*/, const int* /*counts*/, const int* /*offsets*/, MPI_Datatype /*type*/,
                  MPI_Comm comm) {
  return PMPI_Barrier(comm);
}
#else
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  void* driver = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  require(driver != nullptr, "the driver");
  constexpr int bytes = 1 << 20;
  std::vector<char> host(4L * bytes, 1);
  auto* device = static_cast<char*>(reinterpret_cast<void* (*)()>(dlsym(driver, "device_memory"))());
  char* memory = std::string(argv[2]) == "device" ? device : host.data();
  const std::vector counts{bytes, bytes};
  const std::vector offsets{0, bytes};
  for (int call = 0; call < 100; ++call) {
    usleep(3000);
    MPI_Alltoallv(memory, counts.data(), offsets.data(), MPI_BYTE, memory + 2L * bytes, counts.data(),
                  offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
  }
  if (void* last_error = dlsym(driver, "hipGetLastError"))
    require(reinterpret_cast<int (*)()>(last_error)() == 0, "no error is left for the application");
  MPI_Finalize();
}
#endif
