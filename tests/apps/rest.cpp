// rest SCENARIO [N]: programs of MPI calls other than MPI_Alltoallv. tests/mpi/test_rest.py knows what they
// send.

#include <unistd.h>

#include <array>
#include <csignal>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "tests/apps/traffic.hpp"

namespace {

int ranks = 0;
int amount = 0;
std::array<int, 4096> out{};
std::array<int, 4096> in{};

/// A way to send ints.
using Send = std::function<void(int count, int to, MPI_Comm comm)>;

template <class Function>
Send blocking(Function send) {
  return [=](int count, int to, MPI_Comm comm) { send(out.data(), count, MPI_INT, to, 0, comm); };
}

template <class Function>
Send with_request(Function send, bool persistent = false) {
  return [=](int count, int to, MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    send(out.data(), count, MPI_INT, to, 0, comm, &request);
    if (persistent) MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (persistent) MPI_Request_free(&request);
  };
}

/// The nth way sends n ints round a ring that runs backwards, so that its ranks are not the world's.
void sends() {
  MPI_Comm ring = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank(), &ring);
  const int own = ranks - 1 - world_rank();
  const int to = (own + 1) % ranks;
  const int from = (own + ranks - 1) % ranks;
  std::vector<char> room(1 << 16);
  MPI_Buffer_attach(room.data(), static_cast<int>(room.size()));
  int count = 0;
  for (const Send& send :
       {blocking(MPI_Send), blocking(MPI_Bsend), blocking(MPI_Ssend), blocking(MPI_Rsend),
        with_request(MPI_Isend), with_request(MPI_Ibsend), with_request(MPI_Issend), with_request(MPI_Irsend),
        with_request(MPI_Send_init, true), with_request(MPI_Bsend_init, true),
        with_request(MPI_Ssend_init, true), with_request(MPI_Rsend_init, true)}) {
    MPI_Request receive = MPI_REQUEST_NULL;
    MPI_Irecv(in.data(), ++count, MPI_INT, from, 0, ring, &receive);
    MPI_Barrier(ring);
    send(count, to, ring);
    send(count, MPI_PROC_NULL, ring);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
  }
  MPI_Sendrecv(out.data(), 13, MPI_INT, to, 0, in.data(), 99, MPI_INT, from, 0, ring, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in.data(), 14, MPI_INT, to, 0, from, 0, ring, MPI_STATUS_IGNORE);
  MPI_Sendrecv(out.data(), 0, MPI_INT, to, 0, in.data(), 0, MPI_INT, from, 0, ring, MPI_STATUS_IGNORE);
  int size = 0;
  void* attached = nullptr;
  MPI_Buffer_detach(static_cast<void*>(&attached), &size);

  // To itself: 3 starts of 2 × 5 strided ints, though the datatype is gone.
  MPI_Datatype strided = MPI_DATATYPE_NULL;
  MPI_Type_vector(5, 1, 3, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  std::array<MPI_Request, 2> pair{};
  MPI_Recv_init(in.data(), 10, MPI_INT, own, 0, ring, pair.data());
  MPI_Send_init(out.data(), 2, strided, own, 0, ring, &pair[1]);
  MPI_Type_free(&strided);
  for (int start = 0; start < 3; ++start) {
    MPI_Startall(2, pair.data());
    MPI_Waitall(2, pair.data(), MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : pair) MPI_Request_free(&request);

  // 100 ints to the like rank of the other half.
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm across = MPI_COMM_NULL;
  const int side = world_rank() / (ranks / 2);
  const int like = world_rank() % (ranks / 2);
  MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, (1 - side) * ranks / 2, 0, &across);
  MPI_Sendrecv_replace(in.data(), 100, MPI_INT, like, 0, like, 0, across, MPI_STATUS_IGNORE);
}

/// To the next rank: 1, 2, 3 × 4 and 5 ints.
void newer_sends() {
#if MPI_VERSION >= 4
  const int to = (world_rank() + 1) % ranks;
  const int from = (world_rank() + ranks - 1) % ranks;
  std::array<MPI_Request, 2> pair{};
  MPI_Sendrecv_c(out.data(), 1, MPI_INT, to, 0, in.data(), 1, MPI_INT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  MPI_Isendrecv(out.data(), 2, MPI_INT, to, 0, in.data(), 2, MPI_INT, from, 0, MPI_COMM_WORLD, pair.data());
  MPI_Wait(pair.data(), MPI_STATUS_IGNORE);
  MPI_Precv_init(in.data(), 3, 4, MPI_INT, from, 1, MPI_COMM_WORLD, MPI_INFO_NULL, pair.data());
  MPI_Psend_init(out.data(), 3, 4, MPI_INT, to, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &pair[1]);
  MPI_Startall(2, pair.data());
  MPI_Pready_range(0, 2, pair[1]);
  MPI_Waitall(2, pair.data(), MPI_STATUSES_IGNORE);
  for (MPI_Request& request : pair) MPI_Request_free(&request);
  MPI_Irecv_c(in.data(), 5, MPI_INT, from, 0, MPI_COMM_WORLD, pair.data());
  MPI_Isend_c(out.data(), 5, MPI_INT, to, 0, MPI_COMM_WORLD, &pair[1]);
  MPI_Waitall(2, pair.data(), MPI_STATUSES_IGNORE);
#endif
}

/// On 4 ranks. Arguments that MPI ignores are null.
void collectives() {
  MPI_Comm world = MPI_COMM_WORLD;
  const bool root = world_rank() == 2;
  const auto at_root = [&](auto value, auto otherwise) { return root ? value : otherwise; };
  const std::array counts{1, 2, 50, 6};
  const std::array offsets{0, 100, 200, 300};
  const int own = counts[world_rank()];
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Barrier(world);
  MPI_Bcast(in.data(), 1, MPI_INT, 2, world);
  MPI_Reduce(out.data(), in.data(), 2, MPI_INT, MPI_SUM, 2, world);
  MPI_Allreduce(MPI_IN_PLACE, in.data(), 3, MPI_INT, MPI_SUM, world);
  MPI_Iallreduce(out.data(), in.data(), 1000, MPI_INT, MPI_SUM, world, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Scan(out.data(), in.data(), 4, MPI_INT, MPI_SUM, world);
  MPI_Exscan(out.data(), in.data(), 5, MPI_INT, MPI_SUM, world);
  MPI_Gather(out.data(), 6, MPI_INT, in.data(), 6, at_root(MPI_INT, MPI_DATATYPE_NULL), 2, world);
  MPI_Scatter(out.data(), 7, at_root(MPI_INT, MPI_DATATYPE_NULL), in.data(), 7, MPI_INT, 2, world);
  MPI_Gatherv(out.data(), own, MPI_INT, in.data(), at_root(counts.data(), nullptr), offsets.data(), MPI_INT,
              2, world);
  MPI_Scatterv(out.data(), at_root(counts.data(), nullptr), offsets.data(), MPI_INT, in.data(), own, MPI_INT,
               2, world);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in.data(), 8, MPI_INT, world);
  MPI_Allgatherv(out.data(), own, MPI_INT, in.data(), counts.data(), offsets.data(), MPI_INT, world);
  MPI_Reduce_scatter(out.data(), in.data(), counts.data(), MPI_INT, MPI_SUM, world);
  MPI_Reduce_scatter_block(out.data(), in.data(), 9, MPI_INT, MPI_SUM, world);
  MPI_Alltoall(out.data(), 10, MPI_INT, in.data(), 10, MPI_INT, world);
  for (int i = 0; i < 5; ++i) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(world, world_rank() % 2, 0, &half);
    MPI_Allreduce(out.data(), in.data(), 11, MPI_INT, MPI_SUM, half);
    MPI_Comm_free(&half);
  }
  const int periodic = 0;
  MPI_Comm line = MPI_COMM_NULL;
  MPI_Cart_create(world, 1, &ranks, &periodic, 0, &line);
  MPI_Neighbor_allgather(out.data(), 16, MPI_INT, in.data(), 16, MPI_INT, line);
  MPI_Neighbor_alltoall(out.data(), 17, MPI_INT, in.data(), 17, MPI_INT, line);
}

/// `amount` times, each of 4 threads exchanges as many ints as its number from 1 with the other rank.
void threads() {
  std::vector<std::jthread> all;
  for (int number = 1; number <= 4; ++number) {
    all.emplace_back([=, other = 1 - world_rank()] {
      std::array<int, 4> own{};
      for (int i = 0; i < amount; ++i)
        MPI_Sendrecv_replace(own.data(), number, MPI_INT, other, number, other, number, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
    });
  }
}

/// Rank 0 sends `amount` messages of one int to each other rank.
void fan_out() {
  for (int i = 0; i < amount; ++i) {
    for (int to = 1; to < ranks && world_rank() == 0; ++to)
      MPI_Send(out.data(), 1, MPI_INT, to, 0, MPI_COMM_WORLD);
    if (world_rank() > 0) MPI_Recv(in.data(), 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (i % 1000 == 999) MPI_Barrier(MPI_COMM_WORLD);
  }
}

/// `amount` messages, a pause of over a second, and one message more.
void killed() {
  fan_out();
  usleep(1'100'000);
  amount = 1;
  fan_out();
  if (world_rank() == 0) raise(SIGKILL);
  pause();
}

/// Rank 1 computes before each class, for 1, 2, 3 and 4 times `amount` milliseconds, and rank 0 waits.
void waits() {
  int turn = 0;
  const auto compute = [&] { usleep(world_rank() * ++turn * amount * 1000); };
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(in.data(), sizeof in, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Request request = MPI_REQUEST_NULL;
  compute();
  world_rank() == 0 ? MPI_Irecv(in.data(), 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request)
                    : MPI_Isend(out.data(), 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  compute();
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_fence(0, window);
  MPI_Put(out.data(), 1, MPI_INT, 1 - world_rank(), 0, 1, MPI_INT, window);
  compute();
  MPI_Win_fence(0, window);
  compute();
  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, 4L * world_rank(), out.data(), 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Win_free(&window);
}

/// A job whose halos join the ranks r and r + ranks / 2, and whose smaller MPI_Alltoallv joins neighbours.
void halos() {
  std::vector<char> halo(64 << 10);
  const int far = (world_rank() + ranks / 2) % ranks;
  std::vector<int> counts(ranks);
  const std::vector<int> offsets(ranks);
  counts[world_rank() ^ 1] = 1024;
  for (int step = 0; step < amount; ++step) {
    usleep(1000);
    MPI_Sendrecv_replace(halo.data(), static_cast<int>(halo.size()), MPI_BYTE, far, 0, far, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Alltoallv(out.data(), counts.data(), offsets.data(), MPI_INT, in.data(), counts.data(),
                  offsets.data(), MPI_INT, MPI_COMM_WORLD);
    MPI_Allreduce(out.data(), in.data(), 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{{"sends", sends},
                                                    {"newer_sends", newer_sends},
                                                    {"collectives", collectives},
                                                    {"threads", threads},
                                                    {"fan_out", fan_out},
                                                    {"killed", killed},
                                                    {"waits", waits},
                                                    {"halos", halos}};
  const std::string scenario = argv[1];
  amount = argc > 2 ? std::stoi(argv[2]) : 0;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, scenario == "threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  scenarios.at(scenario)();
  if (world_rank() == 0) std::puts("done");
  MPI_Finalize();
}
