// on_gpu PART...: calls, halos and a broadcast. The parts that are named have their buffers in the memory of
// the stand-in driver that DRIVER names. A small call and a sum are always on the host.

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "tests/apps/traffic.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  exchange(MPI_COMM_WORLD, 1);
  void* driver = dlopen(std::getenv("DRIVER"), RTLD_NOW | RTLD_LOCAL);
  require(driver != nullptr, "the driver");
  constexpr int bytes = 1 << 20;
  std::vector<char> host(4L * bytes, 1);
  auto* device = static_cast<char*>(
      reinterpret_cast<void* (*)(std::size_t)>(dlsym(driver, "device_memory"))(host.size()));
  const auto memory_of = [&](const std::string& part) {
    return std::count(argv + 1, argv + argc, part) > 0 ? device : host.data();
  };
  const std::vector counts{bytes, bytes};
  const std::vector offsets{0, bytes};
  const int peer = 1 - world_rank();
  for (int step = 0; step < 50; ++step) {
    usleep(3000);
    MPI_Alltoallv(memory_of("calls"), counts.data(), offsets.data(), MPI_BYTE,
                  memory_of("calls") + 2L * bytes, counts.data(), offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
    MPI_Sendrecv(memory_of("halos"), 4096, MPI_BYTE, peer, 0, memory_of("halos") + bytes, 4096, MPI_BYTE,
                 peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Bcast(memory_of("broadcast"), 512, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Allreduce(host.data(), host.data() + 8, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  }
  if (void* last_error = dlsym(driver, "hipGetLastError"))
    require(reinterpret_cast<int (*)()>(last_error)() == 0, "no error is left for the application");
  MPI_Finalize();
}
