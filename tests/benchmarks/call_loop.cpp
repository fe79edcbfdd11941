// call_loop CALLS same|spaced|distinct|exchange|self: calls on two ranks. `same` is 64 bytes each way, back
// to back, and `spaced` has 30 µs of work between them. `exchange` and `self` are an MPI_Send and an MPI_Recv
// of 8 bytes in turn, with the other rank and with its own. Prints the nanoseconds per call past any
// preloaded tool and through it, and the peak memory in KiB. The two take turns within the launch, because
// launches differ by more than a tool costs.

#include <dlfcn.h>
#include <mpi.h>
#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <string>
#include <vector>

namespace {

struct Calls {
  decltype(&MPI_Alltoallv) alltoallv = MPI_Alltoallv;
  decltype(&MPI_Send) send = MPI_Send;
  decltype(&MPI_Recv) receive = MPI_Recv;
};

template <class Function>
Function the_librarys_own(const char* name) {
  Dl_info library{};
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_version"), &library);
  return reinterpret_cast<Function>(dlsym(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name));
}

/// Returns how long it really took.
double work_for(double seconds) {
  const double start = MPI_Wtime();
  double now = start;
  while (now < start + seconds) now = MPI_Wtime();
  return now - start;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  constexpr int block = 2000;
  const int calls = std::stoi(argv[1]) / block * block;
  const bool distinct = std::string(argv[2]) == "distinct";
  const bool spaced = std::string(argv[2]) == "spaced";
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int peer = std::string(argv[2]) == "exchange" ? 1 - rank : std::string(argv[2]) == "self" ? rank : -1;
  const std::array offsets{0, 1024};
  const std::vector<char> out(2048);
  std::vector<char> in(2048);
  const auto seconds_for = [&](Calls library, int first, int count) {
    const double start = MPI_Wtime();
    double work = 0;
    for (int n = first; n < first + count; ++n) {
      if (peer >= 0) {
        n % 2 == 0 ? library.send(out.data(), 8, MPI_BYTE, peer, 0, MPI_COMM_WORLD)
                   : library.receive(in.data(), 8, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        continue;
      }
      if (spaced) work += work_for(30e-6);
      // Three digits of the call's number, so that small messages make a million matrices.
      const int across = 1 + n % 100;
      const int to_self = rank == 0 ? n / 100 % 100 : n / 10'000 % 1000;
      std::array counts{64, 64};
      if (distinct) counts = rank == 0 ? std::array{to_self, across} : std::array{across, to_self};
      library.alltoallv(out.data(), counts.data(), offsets.data(), MPI_BYTE, in.data(), counts.data(),
                        offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
    }
    return MPI_Wtime() - start - work;
  };
  const Calls bare_call{the_librarys_own<decltype(Calls::alltoallv)>("PMPI_Alltoallv"),
                        the_librarys_own<decltype(Calls::send)>("PMPI_Send"),
                        the_librarys_own<decltype(Calls::receive)>("PMPI_Recv")};
  seconds_for(bare_call, 0, block);
  seconds_for({}, 0, 2);
  double bare = 0;
  double watched = 0;
  for (int first = 0; first < calls; first += block) {
    bare += seconds_for(bare_call, first, block);
    watched += seconds_for({}, first, block);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (rank == 0)
    std::printf("call_loop %f %f %ld\n", bare * 1e9 / calls, watched * 1e9 / calls, usage.ru_maxrss);
  MPI_Finalize();
}
