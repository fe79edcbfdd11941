// Asks in each possible way which MPI functions the process has, and uses MPI_Alltoallv_c if it is one, as
// mpi4py 4 does. It is built as a program, as a library that a program needs, and as a module; with
// -DWITHOUT_MPI it only asks.

#include <dlfcn.h>

#include <array>
#include <cstdio>

#ifdef WITHOUT_MPI
extern "C" [[gnu::weak]] int MPI_Init();
extern "C" [[gnu::weak]] int MPI_Alltoallv_c();
#else
#include "tests/apps/traffic.hpp"
extern "C" [[gnu::weak]] int MPI_Alltoallv_c(const void*, const MPI_Count*, const MPI_Aint*, MPI_Datatype,
                                             void*, const MPI_Count*, const MPI_Aint*, MPI_Datatype,
                                             MPI_Comm);
#endif

namespace {

const volatile bool in_constructor = MPI_Alltoallv_c != nullptr;
auto* volatile in_data = MPI_Alltoallv_c;

}  // namespace

/// The arguments are names to look up.
int main(int argc, char** argv) {
  std::array<char, 4096> answers{};
  int length = std::snprintf(answers.data(), 32, "weak %d %d %d, dlsym ", in_constructor ? 1 : 0,
                             in_data != nullptr ? 1 : 0, MPI_Alltoallv_c != nullptr ? 1 : 0);
  for (int i = 1; i < argc; ++i) answers.at(length++) = dlsym(RTLD_DEFAULT, argv[i]) != nullptr ? '1' : '0';
#ifdef WITHOUT_MPI
  std::printf("%s, MPI %d\n", answers.data(), MPI_Init != nullptr ? 1 : 0);
#else
  MPI_Init(&argc, &argv);
  Traffic traffic(MPI_COMM_WORLD, 0);
  if (MPI_Alltoallv_c != nullptr) {
    const auto wide = []<class Wide>(Wide /*type*/, const std::vector<int>& values) {
      return std::vector<Wide>(values.begin(), values.end());
    };
    MPI_Alltoallv_c(traffic.out.data.data(), wide(MPI_Count{}, traffic.out.counts).data(),
                    wide(MPI_Aint{}, traffic.out.offsets).data(), MPI_INT, traffic.got.data(),
                    wide(MPI_Count{}, traffic.in.counts).data(), wide(MPI_Aint{}, traffic.in.offsets).data(),
                    MPI_INT, MPI_COMM_WORLD);
  } else {
    traffic.call(MPI_Alltoallv);
  }
  traffic.check();
  if (world_rank() == 0) std::puts(answers.data());
  MPI_Finalize();
#endif
}
