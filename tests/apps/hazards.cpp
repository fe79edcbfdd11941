// hazards SCENARIO [ARGUMENT]: correct programs on 2 ranks that a tool easily gets wrong.

#include <malloc.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <map>
#include <string>
#include <thread>

#include "tests/apps/traffic.hpp"

namespace {

std::string argument;
const char* program = nullptr;
std::array<int, 800> out{};
std::array<int, 800> in{};

MPI_Datatype every_other_of_200() {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(100, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

/// Rank 0 frees the "type" or the "comm" of its other thread's send, once rank 1 has seen that announced.
void freed_in_send() {
  MPI_Comm comm = duplicate_of(MPI_COMM_WORLD);
  MPI_Datatype type = every_other_of_200();
  if (world_rank() == 0) {
    const std::jthread sender([=] { MPI_Ssend(out.data(), 1, type, 1, 0, comm); });
    MPI_Barrier(MPI_COMM_WORLD);
    argument == "comm" ? MPI_Comm_free(&comm) : MPI_Type_free(&type);
    MPI_Barrier(MPI_COMM_WORLD);
    return;
  }
  MPI_Probe(0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Recv(in.data(), 100, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  if (argument == "comm") MPI_Comm_free(&comm);
}

/// The same for the datatype of an MPI_Alltoallv. Its copy to self shows that it is under way.
void freed_in_alltoallv() {
  MPI_Comm aside = duplicate_of(MPI_COMM_WORLD);
  MPI_Datatype type = every_other_of_200();
  const auto call = [type] {
    const std::array counts{1, 1};
    const std::array offsets{0, 1};
    MPI_Alltoallv(out.data(), counts.data(), offsets.data(), type, in.data(), counts.data(), offsets.data(),
                  type, MPI_COMM_WORLD);
  };
  // The exchange library checks its first calls with all ranks, before it moves anything.
  for (int early = 0; early < 9; ++early) call();
  out.fill(5);
  if (world_rank() == 1) {
    MPI_Barrier(aside);
    return call();
  }
  const std::jthread caller(call);
  while (*static_cast<volatile int*>(&in[198]) == 0) usleep(1000);
  MPI_Type_free(&type);
  MPI_Barrier(aside);
}

/// 1,000 starts of one send of that many bytes, before any is received.
void restarted_send() {
  const int bytes = std::stoi(argument);
  std::vector<char> data(bytes);
  std::vector<char> pool(1000L * (bytes + MPI_BSEND_OVERHEAD + 64));
  MPI_Buffer_attach(pool.data(), static_cast<int>(pool.size()));
  MPI_Request request = MPI_REQUEST_NULL;
  if (world_rank() == 0) MPI_Bsend_init(data.data(), bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
  if (world_rank() == 1) MPI_Recv_init(data.data(), bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
  if (world_rank() == 1) MPI_Barrier(MPI_COMM_WORLD);
  for (int start = 0; start < 1000; ++start) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  if (world_rank() == 0) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Request_free(&request);
  void* detached = nullptr;
  int size = 0;
  MPI_Buffer_detach(static_cast<void*>(&detached), &size);
}

/// 0.5 s of computing, all of it while a call is in flight. With "polling" it tests the call in between.
void hidden_alltoall() {
  Traffic traffic(MPI_COMM_WORLD, 1);
  for (int step = 0; step < 5; ++step) {
    std::array requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    traffic.call(MPI_Ialltoallv, requests.data());
    // It holds the MPI_Testall up.
    MPI_Irecv(in.data(), 0, MPI_INT, world_rank(), 0, MPI_COMM_WORLD, &requests[1]);
    for (int part = 0, done = 0; part < 4; ++part) {
      if (argument == "polling") MPI_Testall(2, requests.data(), &done, MPI_STATUSES_IGNORE);
      usleep(25'000);
    }
    MPI_Send(out.data(), 0, MPI_INT, world_rank(), 0, MPI_COMM_WORLD);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
}

/// 0.5 s of computing, beside a thread that waits inside MPI, or with "polling" keeps asking.
void listener() {
  MPI_Comm service = duplicate_of(MPI_COMM_WORLD);
  const std::jthread thread([&] {
    for (int found = 0; argument == "polling" && found == 0;)
      MPI_Iprobe(MPI_ANY_SOURCE, 0, service, &found, MPI_STATUS_IGNORE);
    MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, service, MPI_STATUS_IGNORE);
  });
  for (int step = 0; step < 10; ++step) {
    usleep(50'000);
    MPI_Sendrecv(out.data(), 2, MPI_INT, 1 - world_rank(), 0, in.data(), 2, MPI_INT, 1 - world_rank(), 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Send(nullptr, 0, MPI_BYTE, world_rank(), 0, service);
}

/// Rank 0 computes for 0.3 s, and then sends.
int flush(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  if (world_rank() == 1) return MPI_Recv(in.data(), 250, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  usleep(300'000);
  return MPI_Send(out.data(), 250, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

/// Inside MPI_Finalize, or with "free" inside MPI_Comm_free.
void flush_in_callback() {
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, flush, &key, nullptr);
  MPI_Comm comm = argument == "free" ? duplicate_of(MPI_COMM_SELF) : MPI_COMM_SELF;
  MPI_Comm_set_attr(comm, key, nullptr);
  if (argument == "free") MPI_Comm_free(&comm);
}

/// That many broadcasts are open at once. Open MPI gives them all one handle.
void many_open() {
  std::vector<MPI_Request> requests(std::stoi(argument));
  for (MPI_Request& request : requests) MPI_Ibcast(out.data(), 0, MPI_INT, 0, MPI_COMM_WORLD, &request);
  std::vector copies(requests.rbegin(), requests.rend());
  for (MPI_Request& request : copies) MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/// One manager spawns two workers, which swap 800 bytes 20 times.
void spawned() {
  MPI_Comm other = MPI_COMM_NULL;
  MPI_Comm_get_parent(&other);
  if (other == MPI_COMM_NULL) {
    std::string scenario = "spawned";
    std::array<char*, 2> arguments{scenario.data()};
    MPI_Comm_spawn(program, arguments.data(), 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                   MPI_ERRCODES_IGNORE);
    for (int worker = 0; worker < 2; ++worker)
      MPI_Recv(in.data(), 1, MPI_INT, worker, 0, other, MPI_STATUS_IGNORE);
  } else {
    for (int step = 0; step < 20; ++step)
      MPI_Sendrecv(out.data(), 200, MPI_INT, 1 - world_rank(), 0, in.data(), 200, MPI_INT, 1 - world_rank(),
                   0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(out.data(), 1, MPI_INT, 0, 0, other);
  }
  MPI_Comm_disconnect(&other);
}

/// It makes no collective of its own. Rank 1 waits 0.3 s for rank 0.
void file_calls() {
  MPI_File file = MPI_FILE_NULL;
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "cb_buffer_size", "1048576");
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, info,
                &file);
  for (int step = 0; step < 30; ++step) {
    if (world_rank() == 0) usleep(10'000);
    MPI_File_set_info(file, info);
    MPI_File_set_atomicity(file, 0);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
  }
  MPI_File_write_at_all(file, 4L * world_rank(), out.data(), 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

/// Rank 1 waits 0.3 s for rank 0, in making communicators and a window.
void late_for_management() {
  const auto dawdle = [] { usleep(world_rank() == 0 ? 100'000 : 0); };
  dawdle();
  duplicate_of(MPI_COMM_WORLD);
  dawdle();
  split_of(MPI_COMM_WORLD, 0, 0);
  dawdle();
  MPI_Win window = MPI_WIN_NULL;
  void* base = nullptr;
  MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&base), &window);
  MPI_Win_free(&window);
}

/// That many small reads of the other rank's memory, in 0.5 s of computing with 1,000 sums.
void one_sided() {
  MPI_Win window = MPI_WIN_NULL;
  void* base = nullptr;
  MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&base), &window);
  MPI_Win_lock_all(0, window);
  for (int step = 0; step < 1000; ++step) {
    usleep(500);
    if (step < std::stoi(argument)) MPI_Get(in.data(), 1, MPI_INT, 1 - world_rank(), 0, 1, MPI_INT, window);
    MPI_Allreduce(MPI_IN_PLACE, out.data(), 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

/// Equal calls, beside halos of that many bytes. Each rank computes for 0.1 s of its own.
void halos() {
  std::vector<char> halo(std::stoi(argument));
  for (int step = 0; step < 10; ++step) {
    for (const std::clock_t began = std::clock(); std::clock() - began < CLOCKS_PER_SEC / 100;) {
    }
    MPI_Sendrecv_replace(halo.data(), static_cast<int>(halo.size()), MPI_BYTE, 1 - world_rank(), 0,
                         1 - world_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    exchange(MPI_COMM_WORLD, 1);
  }
}

/// Its 2 ^ `depth` calls each have a stack of their own.
template <int depth>
[[gnu::noinline]] void swap_from_many_places() {
  if constexpr (depth == 0) {
    MPI_Sendrecv_replace(out.data(), 1, MPI_INT, 1 - world_rank(), 0, 1 - world_rank(), 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    exchange(MPI_COMM_WORLD, 1);
  } else {
    swap_from_many_places<depth - 1>();
    swap_from_many_places<depth - 1>();
  }
  asm volatile("");
}

/// Prints how much more of the heap is in use after calls that the library has seen before.
void heap() {
  const auto in_use = [] { return static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  for (int warming = 0; warming < 100; ++warming) swap_from_many_places<0>();
  const long before = in_use();
  swap_from_many_places<9>();
  if (world_rank() == 0) std::printf("%ld\n", in_use() - before);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{{"freed_in_send", freed_in_send},
                                                    {"freed_in_alltoallv", freed_in_alltoallv},
                                                    {"restarted_send", restarted_send},
                                                    {"hidden_alltoall", hidden_alltoall},
                                                    {"listener", listener},
                                                    {"flush_in_callback", flush_in_callback},
                                                    {"many_open", many_open},
                                                    {"spawned", spawned},
                                                    {"file_calls", file_calls},
                                                    {"late_for_management", late_for_management},
                                                    {"one_sided", one_sided},
                                                    {"heap", heap},
                                                    {"halos", halos}};
  const auto scenario = scenarios.find(argc > 1 ? argv[1] : "");
  if (scenario == scenarios.end()) return 2;
  program = argv[0];
  argument = argc > 2 ? argv[2] : "";
  const bool threads = scenario->first.starts_with("freed") || scenario->first == "listener";
  int provided = 0;
  MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  scenario->second();
  MPI_Finalize();
}
