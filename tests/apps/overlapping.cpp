// Twenty times, two large nonblocking calls are in flight together.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  constexpr int bytes = 8 << 20;
  const std::vector<int> counts(ranks, bytes);
  std::vector<int> offsets(ranks);
  for (int peer = 0; peer < ranks; ++peer) offsets[peer] = peer * bytes;
  std::vector out(2, std::vector<char>(counts.size() * bytes));
  std::vector in = out;
  std::array<MPI_Request, 2> requests{};
  for (char step = 0; step < 20; ++step) {
    for (std::vector<char>& buffer : out) std::fill(buffer.begin(), buffer.end(), step);
    MPI_Barrier(MPI_COMM_WORLD);
    for (std::size_t k = 0; k < requests.size(); ++k) {
      MPI_Ialltoallv(out[k].data(), counts.data(), offsets.data(), MPI_BYTE, in[k].data(), counts.data(),
                     offsets.data(), MPI_BYTE, MPI_COMM_WORLD, &requests[k]);
    }
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  MPI_Finalize();
}
