// long_run CALLS distinct|repeated [STALL_MS]: many calls with ten long stalls before them. Distinct matrices
// grow over the run. Each rank prints the length of its run and its time in the calls, in seconds by its own
// clock.

#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const double began = MPI_Wtime();
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const long calls = std::stol(argv[1]);
  const bool distinct = std::string(argv[2]) == "distinct";
  const std::chrono::milliseconds stall(argc > 3 ? std::stoi(argv[3]) : 50);
  constexpr int room = 1 << 17;
  const auto ranks = static_cast<std::size_t>(size);
  std::vector<char> out(ranks * room, 1);
  std::vector<char> in(ranks * room, 1);
  std::vector<int> sends(ranks);
  std::vector<int> receives(ranks);
  std::vector<int> send_places(ranks);
  std::vector<int> receive_places(ranks);
  double spent = 0;
  for (long call = 0; call < calls; ++call) {
    const auto bytes = [&](int src, int dst) {
      if (!distinct) return static_cast<int>(256 << call % 3);
      return static_cast<int>(src == dst ? 1 + call % 997 : 1000 + 100'000 * call / calls + src);
    };
    for (int peer = 0; peer < size; ++peer) {
      sends[peer] = bytes(rank, peer);
      receives[peer] = bytes(peer, rank);
      send_places[peer] = peer == 0 ? 0 : send_places[peer - 1] + sends[peer - 1];
      receive_places[peer] = peer == 0 ? 0 : receive_places[peer - 1] + receives[peer - 1];
    }
    if (rank == 1 && call % (calls / 10) == calls / 20) std::this_thread::sleep_for(stall);
    const double entered = MPI_Wtime();
    MPI_Alltoallv(out.data(), sends.data(), send_places.data(), MPI_BYTE, in.data(), receives.data(),
                  receive_places.data(), MPI_BYTE, MPI_COMM_WORLD);
    spent += MPI_Wtime() - entered;
  }
  std::printf("%.9f %.9f\n", MPI_Wtime() - began, spent);
  MPI_Finalize();
}
