// call_loop CALLS same|distinct: times back-to-back calls on two ranks, and prints nanoseconds per call and
// the peak memory in KiB. `same` is 64 bytes each way.

#include <mpi.h>
#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int calls = std::stoi(argv[1]);
  const bool distinct = std::string(argv[2]) == "distinct";
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::array offsets{0, 1024};
  const std::vector<char> out(2048);
  std::vector<char> in(2048);
  const auto run = [&](int count) {
    for (int n = 0; n < count; ++n) {
      // Three digits of the call's number, so that small messages make a million matrices.
      const int across = 1 + n % 100;
      const int to_self = rank == 0 ? n / 100 % 100 : n / 10'000 % 1000;
      std::array counts{64, 64};
      if (distinct) counts = rank == 0 ? std::array{to_self, across} : std::array{across, to_self};
      MPI_Alltoallv(out.data(), counts.data(), offsets.data(), MPI_BYTE, in.data(), counts.data(),
                    offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
    }
  };
  if (!distinct) run(1000);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  run(calls);
  const double seconds = MPI_Wtime() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (rank == 0) std::printf("call_loop %f %ld\n", seconds * 1e9 / calls, usage.ru_maxrss);
  MPI_Finalize();
}
