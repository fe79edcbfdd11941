// mishaps SCENARIO [NUMBER]: applications that die, err, dawdle or run long.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>
#include <stdexcept>
#include <string>

#include "tests/apps/traffic.hpp"

namespace {

void calls(int count) {
  for (int tag = 0; tag < count; ++tag) exchange(MPI_COMM_WORLD, tag);
}

/// All ranks finish five calls. Then rank 1 ends in its own way, while the others are inside a sixth.
void five_calls_then(void (*end)()) {
  calls(5);
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 1) end();
  exchange(MPI_COMM_WORLD, 5);
}

/// Between its calls it uses a block so large that the allocator gives it back each time.
void paging(int count) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  for (int tag = 0; tag < count; ++tag) {
    std::vector<char> block(64 << 20);
    *static_cast<volatile char*>(block.data()) = 1;
    exchange(MPI_COMM_WORLD, tag);
  }
}

void stall(int /*unused*/) {
  calls(5);
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 0) std::printf("stalled %d\n", getpid());
  std::fflush(stdout);
  sleep(60);
}

int handled = 0;
void count_error(MPI_Comm* /*comm*/, int* /*code*/, ...) { ++handled; }

/// Prints what an application can see of MPI's errors and of signal handlers.
void errors(int /*unused*/) {
  MPI_Errhandler counting = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_error, &counting);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, counting);
  Traffic traffic(MPI_COMM_WORLD, 1);
  const std::vector<int> negative(traffic.out.counts.size(), -1);
  const auto attempt = [&](const int* counts, MPI_Datatype type, MPI_Comm comm) {
    int kind = 0;
    MPI_Error_class(
        MPI_Alltoallv(traffic.out.data.data(), counts, traffic.out.offsets.data(), type, traffic.got.data(),
                      traffic.in.counts.data(), traffic.in.offsets.data(), MPI_INT, comm),
        &kind);
    if (world_rank() == 0) std::printf("error class %d, handled %d\n", kind, handled);
  };
  attempt(negative.data(), MPI_INT, MPI_COMM_WORLD);
  attempt(traffic.out.counts.data(), MPI_DATATYPE_NULL, MPI_COMM_WORLD);
  attempt(traffic.out.counts.data(), MPI_INT, MPI_COMM_NULL);
  exchange(MPI_COMM_WORLD, 0);
  for (int signal = 1; signal < 32 && world_rank() == 0; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    std::printf("%d", action.sa_handler == SIG_DFL ? 0 : 1);
  }
}

void mismatch(int /*unused*/) {
  const std::array counts{1, 1};
  const std::array expected{world_rank() == 1 ? 2 : 1, 1};
  const std::array offsets{0, 4};
  std::array<int, 8> in{};
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Alltoallv(std::array<int, 8>{}.data(), counts.data(), offsets.data(), MPI_INT, in.data(),
                expected.data(), offsets.data(), MPI_INT, MPI_COMM_WORLD);
}

void pcontrol(int /*unused*/) {
  exchange(MPI_COMM_WORLD, 0);
  MPI_Pcontrol(0);
  exchange(MPI_COMM_WORLD, 1);
  if (world_rank() == 0) MPI_Pcontrol(1);
  exchange(MPI_COMM_WORLD, 2);
  MPI_Pcontrol(1);
  exchange(MPI_COMM_WORLD, 3);
}

void late(int milliseconds) {
  for (int repeat = 0; repeat < 9; ++repeat) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 1) usleep(1000 * milliseconds);
    exchange(MPI_COMM_WORLD, 1);
  }
}

void late_for_alltoall(int milliseconds) {
  std::array<int, 4> numbers{};
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 1) usleep(1000 * milliseconds);
  MPI_Alltoall(numbers.data(), 1, MPI_INT, &numbers[2], 1, MPI_INT, MPI_COMM_WORLD);
  exchange(MPI_COMM_WORLD, 0);
}

/// All are alive at once, and take turns twice.
void communicators(int count) {
  std::vector<MPI_Comm> all;
  while (std::ssize(all) < count) all.push_back(duplicate_of(MPI_COMM_WORLD));
  for (int call = 0; call < 2 * count; ++call) exchange(all[call % count], call % 3);
}

/// On two ranks. Call n sends n % 1000 bytes to the other rank and n / 1000 to self.
void distinct(int count) {
  std::vector<char> out(2 * (1000 + count / 1000));
  std::vector<char> in(out.size());
  const int own = world_rank();
  const std::array offsets{0, static_cast<int>(out.size() / 2)};
  for (int n = 0; n < count; ++n) {
    std::array<int, 2> counts{};
    counts[own] = n / 1000;
    counts[1 - own] = n % 1000;
    out[offsets[1 - own]] = static_cast<char>(n);
    MPI_Alltoallv(out.data(), counts.data(), offsets.data(), MPI_BYTE, in.data(), counts.data(),
                  offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
    require(n % 1000 == 0 || in[offsets[1 - own]] == static_cast<char>(n), "the receive buffer");
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (own == 0) std::printf("peak %ld KiB\n", usage.ru_maxrss);
}

void small_file_limit(int count) {
  const rlimit limit{40'000, 40'000};
  setrlimit(RLIMIT_FSIZE, &limit);
  distinct(count);
}

// Two callers at the same depth share the line that calls MPI, as WRF's two directions do.
volatile int returns = 0;
[[gnu::noinline]] void shared_line(int tag) {
  exchange(MPI_COMM_WORLD, tag);
  returns = returns + 1;
}
[[gnu::noinline]] void to_nest() {
  shared_line(0);
  returns = returns + 2;
}
[[gnu::noinline]] void to_parent() {
  shared_line(1);
  returns = returns + 3;
}
void sites(int /*unused*/) {
  // Volatile, so that the loop is not unrolled into five call sites.
  for (volatile int step = 0; step < 5;) {
    (step % 2 == 0 ? to_nest : to_parent)();
    step = step + 1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(int)> scenarios{
      {"calls", calls},
      {"signal",
       [](int number) {
         static const int signal = number;
         five_calls_then([] { std::raise(signal); });
       }},
      {"abort", [](int) { five_calls_then([] { MPI_Abort(MPI_COMM_WORLD, 42); }); }},
      {"exit", [](int) { five_calls_then([] { _exit(3); }); }},
      {"paging", paging},
      {"stall", stall},
      {"errors", errors},
      {"mismatch", mismatch},
      {"pcontrol", pcontrol},
      {"late", late},
      {"late_for_alltoall", late_for_alltoall},
      {"communicators", communicators},
      {"distinct", distinct},
      {"small_file_limit", small_file_limit},
      {"sites", sites}};
  const auto scenario = scenarios.find(argc >= 2 ? argv[1] : "");
  if (scenario == scenarios.end()) return 2;
  const int number = argc >= 3 ? std::stoi(argv[2]) : 0;
  MPI_Init(&argc, &argv);
  scenario->second(number);
  const int rank = world_rank();
  MPI_Finalize();
  if (rank == 0) std::puts("done");
}
