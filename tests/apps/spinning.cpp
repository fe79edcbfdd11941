// Small calls, with up to 20 µs of spinning between them. That displaces nothing, however long it is.

#include <mpi.h>

#include <random>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  constexpr int bytes = 256;
  const std::vector<int> counts(ranks, bytes);
  std::vector<int> offsets(ranks);
  for (int peer = 0; peer < ranks; ++peer) offsets[peer] = peer * bytes;
  std::vector<char> out(counts.size() * bytes);
  std::vector<char> in(out.size());
  std::minstd_rand random(rank + 1);
  for (int call = 0; call < 5000; ++call) {
    const double until = MPI_Wtime() + std::uniform_real_distribution(0.0, 20e-6)(random);
    while (MPI_Wtime() < until) continue;
    MPI_Alltoallv(out.data(), counts.data(), offsets.data(), MPI_BYTE, in.data(), counts.data(),
                  offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
