// nest [STEPS]: a toy weather model, for the demo and the fidelity benchmark. Between sweeps over its field
// it feeds a nested domain and takes its feedback. Like WRF, it allocates the buffers anew for every call.

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

namespace {

/// The floats that `parent`, if the nest lies over it, gives to `child`.
int overlap(int parent, int child, int ranks) {
  return parent < (ranks + 1) / 2 ? (240'000 + 60'000 * ((parent + child) % 3)) / ranks : 0;
}

void relax(std::vector<float>& field, int sweeps) {
  for (; sweeps > 0; --sweeps) {
    for (std::size_t i = 1; i + 1 < field.size(); ++i)
      field[i] = 0.5F * field[i] + 0.25F * (field[i - 1] + field[i + 1]);
  }
}

void couple(std::vector<float>& field, bool feedback, int rank, int ranks) {
  std::vector<int> out;
  std::vector<int> in;
  for (int peer = 0; peer < ranks; ++peer) {
    out.push_back(feedback ? overlap(peer, rank, ranks) * 3 / 4 : overlap(rank, peer, ranks));
    in.push_back(feedback ? overlap(rank, peer, ranks) * 3 / 4 : overlap(peer, rank, ranks));
  }
  std::vector<int> out_offsets(ranks + 1);
  std::vector<int> in_offsets(ranks + 1);
  std::partial_sum(out.begin(), out.end(), out_offsets.begin() + 1);
  std::partial_sum(in.begin(), in.end(), in_offsets.begin() + 1);
  const std::vector<float> sent(field.begin(), field.begin() + out_offsets.back());
  const std::unique_ptr<float, decltype(&std::free)> received(
      static_cast<float*>(std::malloc(sizeof(float) * (in_offsets.back() + 1))), std::free);
  MPI_Alltoall(out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, MPI_COMM_WORLD);
  MPI_Alltoallv(sent.data(), out.data(), out_offsets.data(), MPI_FLOAT, received.get(), in.data(),
                in_offsets.data(), MPI_FLOAT, MPI_COMM_WORLD);
  for (int i = 0; i < in_offsets.back(); ++i) field[i] = 0.5F * (field[i] + received.get()[i]);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<float> field(2'000'000, 1.0F + static_cast<float>(rank));
  for (int step = argc > 1 ? std::stoi(argv[1]) : 30; step > 0; --step) {
    for (const bool feedback : {false, true}) {
      relax(field, 1);
      couple(field, feedback, rank, ranks);
    }
  }
  if (rank == 0)
    std::printf("mean field %.4f\n",
                std::accumulate(field.begin(), field.end(), 0.0) / static_cast<double>(field.size()));
  MPI_Finalize();
}
