// Jobs whose time on a network depends on the order of their calls: jobs SCENARIO [NUMBER]

#include <unistd.h>

#include <array>
#include <map>
#include <string>
#include <thread>

#include "tests/apps/traffic.hpp"

namespace {

int number = 0;
volatile double sink = 0;

void compute(long steps) {
  double value = 1;
  for (long step = 0; step < steps; ++step) value = value * 1.0000001 + 1e-9;
  sink = value;
}

int other() { return world_rank() ^ 1; }

/// With `hidden` steps of computing while it travels.
void swap(std::size_t bytes, long hidden, int tag = 0) {
  static std::vector<char> out;
  static std::vector<char> in;
  out.resize(std::max(out.size(), bytes));
  in.resize(out.size());
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(in.data(), static_cast<int>(bytes), MPI_BYTE, other(), tag, MPI_COMM_WORLD, requests.data());
  MPI_Isend(out.data(), static_cast<int>(bytes), MPI_BYTE, other(), tag, MPI_COMM_WORLD, &requests[1]);
  compute(hidden);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

void hidden_halo() {
  for (int step = 0; step < number; ++step) swap(48'000, 1'200'000);
}

void turns() {
  std::vector<char> data(1 << 20);
  for (int turn = 0; turn < number; ++turn) {
    if (turn % 2 == world_rank()) {
      compute(1'000'000);
      MPI_Send(data.data(), 1 << 20, MPI_BYTE, other(), 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(data.data(), 1 << 20, MPI_BYTE, other(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
}

/// A start-up that only sends, small halos, large ones that grow, and a rare heavy output.
void changing() {
  for (int step = 0; step < 20; ++step) swap(1 << 20, 0);
  double sum = 0;
  for (int step = 0; step < number; ++step) {
    compute(40'000);
    swap(step < number / 2 ? 200 : 8000L * step / number, 0, step % 1000);
    if (step % 10 == 0) MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (step % (number / 3) == number / 7) swap(100L * number, 0);
  }
}

/// Each rank sends before it receives, which only an eager limit allows.
void head_to_head() {
  std::array<char, 100> data{};
  for (int step = 0; step < number; ++step) {
    MPI_Send(data.data(), 100, MPI_BYTE, other(), 0, MPI_COMM_WORLD);
    MPI_Recv(data.data(), 100, MPI_BYTE, other(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

/// Rank 0 takes each other rank's messages in five ways, none of which names the sender. It cancels one more.
void wildcards() {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm reversed = split_of(MPI_COMM_WORLD, 0, -world_rank());
  std::array<int, 100> data{};
  for (int way = 0; way < 5; ++way) {
    if (world_rank() > 0)
      MPI_Send(data.data(), 10 * way + world_rank(), MPI_INT, ranks - 1, world_rank(), reversed);
    for (int left = world_rank() == 0 ? ranks - 1 : 0; left > 0; --left) {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Message message = MPI_MESSAGE_NULL;
      if (way == 0)
        MPI_Recv(data.data(), 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, MPI_STATUS_IGNORE);
      if (way == 1) MPI_Irecv(data.data(), 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &request);
      if (way == 2) MPI_Recv_init(data.data(), 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &request);
      if (way == 2) MPI_Start(&request);
      if (way == 3) MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &message, MPI_STATUS_IGNORE);
      if (way == 3) MPI_Mrecv(data.data(), 100, MPI_INT, &message, MPI_STATUS_IGNORE);
      for (int found = 0; way == 4 && found == 0;)
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &found, &message, MPI_STATUS_IGNORE);
      if (way == 4) MPI_Imrecv(data.data(), 100, MPI_INT, &message, &request);
      MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
      if (way == 2) MPI_Request_free(&request);
    }
    MPI_Barrier(reversed);
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(data.data(), 1, MPI_INT, 0, 0, reversed, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/// Rank 1 polls for the message that rank 0 sends after that many milliseconds.
void polling() {
  MPI_Request request = MPI_REQUEST_NULL;
  if (world_rank() == 0) usleep(1000 * number);
  if (world_rank() == 0) MPI_Isend(nullptr, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
  if (world_rank() == 1) MPI_Irecv(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
  for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

/// Each rank looks for a message between tiny pieces of work, and sends its own when those are done.
void working_polls() {
  for (int turn = 0; turn < 20; ++turn) {
    for (int piece = 0, found = 0; piece < number; ++piece) {
      compute(200);  // more than capture itself does after a poll, and far less than a wait
      MPI_Iprobe(other(), 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
    swap(8, 0);
  }
}

/// The first thread's send lasts until the second has received it.
void threads() {
  const std::jthread second([] {
    MPI_Probe(world_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(nullptr, 0, MPI_BYTE, world_rank(), 1, MPI_COMM_WORLD);
    MPI_Recv(nullptr, 0, MPI_BYTE, world_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  });
  MPI_Ssend(nullptr, 0, MPI_BYTE, world_rank(), 0, MPI_COMM_WORLD);
  MPI_Recv(nullptr, 0, MPI_BYTE, world_rank(), 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{
      {"hidden_halo", hidden_halo}, {"turns", turns},
      {"changing", changing},       {"head_to_head", head_to_head},
      {"wildcards", wildcards},     {"polling", polling},
      {"threads", threads},         {"working_polls", working_polls}};
  const auto scenario = scenarios.find(argc > 1 ? argv[1] : "");
  if (scenario == scenarios.end()) return 2;
  number = argc > 2 ? std::stoi(argv[2]) : 0;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, scenario->first == "threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  scenario->second();
  MPI_Finalize();
}
