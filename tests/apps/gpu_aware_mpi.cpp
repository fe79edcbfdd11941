// Makes any MPI library aware of the memory of gpu_driver.cpp, which DRIVER names. It writes the names of the
// functions that were given such memory to standard output. With UNAWARE_IN set, that one function is left as
// it is. With CORRUPT set, MPI_Alltoallv changes the first byte that it sends.

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <tuple>

namespace {

using Arguments = std::array<void*, 13>;

int call_aware(const char* name, std::atomic<bool>& told, Arguments arguments) {
  void* driver = dlopen(std::getenv("DRIVER"), RTLD_NOW | RTLD_NOLOAD);
  const char* unaware = std::getenv("UNAWARE_IN");
  if (driver != nullptr && (unaware == nullptr || std::string_view(unaware) != name)) {
    const Arguments given = arguments;
    for (void*& argument : arguments)
      argument = reinterpret_cast<void* (*)(void*)>(dlsym(driver, "behind_device"))(argument);
    if (std::getenv("CORRUPT") != nullptr && std::string_view(name) == "MPI_Alltoallv")
      ++*static_cast<char*>(arguments[0]);
    if (arguments[0] != given[0] && !told.exchange(true)) std::printf("on the device: %s\n", name);
  }
  void* next = dlsym(RTLD_NEXT, name);
  if (next == nullptr) next = dlsym(RTLD_NEXT, "MPIX_Alltoallv_init");  // in Open MPI 4
  return std::apply([&](auto... each) { return reinterpret_cast<int (*)(decltype(each)...)>(next)(each...); },
                    arguments);
}

}  // namespace

#define AWARE(name)                                                                                    \
  extern "C" int name(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, \
                      void* j, void* k, void* l, void* m) {                                            \
    static std::atomic<bool> told = false;                                                             \
    return call_aware(#name, told, {a, b, c, d, e, f, g, h, i, j, k, l, m});                           \
  }

// clang-format off
AWARE(MPI_Alltoallv) AWARE(MPI_Ialltoallv) AWARE(MPI_Alltoallv_init) AWARE(MPIX_Alltoallv_init)
AWARE(MPI_Alltoall) AWARE(MPI_Ialltoall) AWARE(MPI_Alltoallw) AWARE(MPI_Ialltoallw) AWARE(MPI_Neighbor_alltoallv)
AWARE(MPI_Send) AWARE(MPI_Recv) AWARE(MPI_Isend) AWARE(MPI_Irecv) AWARE(MPI_Sendrecv) AWARE(MPI_Allreduce) AWARE(MPI_Bcast)
    // clang-format on

    extern "C" int MPIX_Query_cuda_support() {
  return 1;
}
