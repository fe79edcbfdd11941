// awkward SCENARIO [NUMBER]: programs that run without a preload, and that one could hang, kill or mislead.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <map>
#include <string>

#include "core/base/clock.hpp"
#include "tests/apps/traffic.hpp"

namespace {

int number = 0;

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

/// A copy is being made during each of a communicator's first calls in turn.
void pending_idup() {
  for (int calls_before = -1; calls_before < 4; ++calls_before) {
    MPI_Comm comm = calls_before < 0 ? MPI_COMM_WORLD : duplicate_of(MPI_COMM_WORLD);
    for (int call = 0; call < calls_before; ++call) exchange(comm, call);
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(comm, &copy, &request);
    for (int call = 0; call < 3; ++call) exchange(comm, call);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    exchange(copy, 1);
  }
}

/// Rank 1 owns no rows. It receives one row of no bytes from each rank, and they send it no elements.
void empty_rows() {
  const int size = size_of(MPI_COMM_WORLD);
  MPI_Datatype row = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(world_rank() == 1 ? 0 : 1, MPI_INT, &row);
  MPI_Type_commit(&row);
  const std::vector ones(size, 1);
  const std::vector sent(size, 7);
  std::vector sends = ones;
  std::vector<int> offsets(size);
  std::vector<int> got(size);
  sends[1] = 0;
  std::iota(offsets.begin(), offsets.end(), 0);
  MPI_Alltoallv(sent.data(), sends.data(), offsets.data(), MPI_INT, got.data(), ones.data(), offsets.data(),
                row, MPI_COMM_WORLD);
  require(world_rank() == 1 || got == sent, "the rows");
}

/// Not standard: in call NUMBER, rank 1 expects an int and rank 0 sends none. Rank 1 prints what it gets
/// around then.
void roomy_receive(bool barriers) {
  const std::array offsets{0, 1};
  const int rank = world_rank();
  for (int call = 0; call < number + 2; ++call) {
    const std::array sent{call, call};
    const std::array sends{rank == 0 ? 1 : 0, rank == 1 || call != number ? 1 : 0};
    const std::array receives{1, rank == 1 ? 1 : 0};
    std::array got{-1, -1};
    MPI_Alltoallv(sent.data(), sends.data(), offsets.data(), MPI_INT, got.data(), receives.data(),
                  offsets.data(), MPI_INT, MPI_COMM_WORLD);
    if (rank == 1 && call >= number - 1) std::printf("%d\n", got[0]);
    std::fflush(stdout);
    if (barriers) MPI_Barrier(MPI_COMM_WORLD);
  }
}

/// All send to rank 0, which pauses before call 100 for NUMBER ms. It prints how many calls rank 1 had ended
/// by then.
void running_ahead() {
  constexpr int calls = 1000;
  Traffic traffic(MPI_COMM_WORLD, 0, [](int /*src*/, int dst, int /*tag*/) { return dst == 0 ? 1 : 0; });
  std::vector<std::int64_t> ended_ns(calls);
  std::int64_t woke_ns = 0;
  for (int call = 0; call < calls; ++call) {
    if (call == 100 && world_rank() == 0) {
      usleep(1000 * number);
      woke_ns = a2av::monotonic_ns();
    }
    traffic.call(MPI_Alltoallv);
    ended_ns[call] = a2av::monotonic_ns();
    traffic.check();
  }
  MPI_Bcast(ended_ns.data(), calls, MPI_INT64_T, 1, MPI_COMM_WORLD);
  if (world_rank() == 0) std::printf("%td\n", std::ranges::lower_bound(ended_ns, woke_ns) - ended_ns.begin());
}

/// Long enough that the others ask it whether it will send.
void late() {
  for (int call = 0; call < 20; ++call) {
    if (call == 12 && world_rank() == 1) sleep(5);
    exchange(MPI_COMM_WORLD, call);
  }
}

/// Slowly enough to be probed, and with ever new counts, so that tables grow.
void make_varied_calls() {
  for (int call = 0; call < 60; ++call) {
    Traffic traffic(MPI_COMM_WORLD, call, [](int, int, int tag) { return 20000 + tag / 2; });
    usleep(3000);
    MPI_Request request = MPI_REQUEST_NULL;
    if (call % 2 == 0) traffic.call(MPI_Alltoallv);
    if (call % 2 == 1) traffic.call(MPI_Ialltoallv, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    traffic.check();
  }
}

/// With NUMBER 0 it only looks at the flags afterwards.
void trapping() {
  exchange(MPI_COMM_WORLD, 1);
  std::feclearexcept(FE_ALL_EXCEPT);
  if (number != 0) feenableexcept(FE_ALL_EXCEPT);
  make_varied_calls();
  require(std::fetestexcept(FE_ALL_EXCEPT) == 0, "no floating-point flag is raised");
  require(fedisableexcept(FE_ALL_EXCEPT) == (number != 0 ? FE_ALL_EXCEPT : 0), "the traps are as they were");
}

void forbid_mincore() {
  auto rules = std::to_array<sock_filter>({BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mincore, 0, 1),
                                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
  const sock_fprog program{rules.size(), rules.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    std::abort();
}

/// With NUMBER 0, the filter has been there since before MPI_Init.
void filtered() {
  make_varied_calls();
  if (number != 0) forbid_mincore();
  make_varied_calls();
}

/// No message of a preload may reach it, whenever that is sent.
void listening() {
  std::array<char, 64> got{};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(got.data(), got.size(), MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  exchange(MPI_COMM_WORLD, 1);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Send("own", 4, MPI_CHAR, (world_rank() + 1) % size_of(MPI_COMM_WORLD), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(got.data() == std::string("own"), "the application's own message");
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{
      {"pending_idup", pending_idup},
      {"empty_rows", empty_rows},
      {"roomy_receive", [] { roomy_receive(false); }},
      {"roomy_receive_and_barriers", [] { roomy_receive(true); }},
      {"running_ahead", running_ahead},
      {"late", late},
      {"trapping", trapping},
      {"filtered", filtered},
      {"listening", listening}};
  number = argc > 2 ? std::atoi(argv[2]) : 0;
  if (argv[1] == std::string("filtered") && number == 0) forbid_mincore();
  MPI_Init(&argc, &argv);
  scenarios.at(argv[1])();
  const int rank = world_rank();
  MPI_Finalize();
  if (rank == 0) std::fputs("done\n", stderr);
}
