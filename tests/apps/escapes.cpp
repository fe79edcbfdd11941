// escapes throw|longjmp call|wait|group: an error handler leaves one MPI call, and the program goes on.

#include <array>
#include <csetjmp>
#include <string>

#include "tests/apps/traffic.hpp"

namespace {

bool by_longjmp = false;
std::jmp_buf landing;

void escape(MPI_Comm* /*comm*/, int* /*code*/, ...) {
  if (by_longjmp) std::longjmp(landing, 1);
  throw 1;
}

template <class Call>
void escape_from(Call call) {
  try {
    if (setjmp(landing) != 0) return;
    call();
  } catch (int) {
    return;
  }
  require(false, "the call was to fail");
}

/// The padding is never written, so the frames of the abandoned call lie in it as they were.
[[gnu::noinline]] void from_a_deeper_frame(MPI_Comm comm, int tag) {
  std::array<volatile char, 16384> padding;  // NOLINT(*-member-init)
  padding[0] = 0;
  exchange(comm, tag);
  padding[1] = padding[0];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  by_longjmp = argv[1] == std::string("longjmp");
  const std::string place = argv[2];
  MPI_Init(&argc, &argv);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(escape, &handler);
  for (MPI_Comm comm : {MPI_COMM_WORLD, MPI_COMM_SELF}) MPI_Comm_set_errhandler(comm, handler);
  for (int tag = 0; tag < 3; ++tag) from_a_deeper_frame(MPI_COMM_WORLD, tag);

  Traffic traffic(MPI_COMM_WORLD, 3);
  if (place == "call") {
    traffic.out.counts.assign(traffic.out.counts.size(), -1);
    escape_from([&] { traffic.call(MPI_Alltoallv); });
  } else if (place == "wait") {
    MPI_Request request = MPI_REQUEST_NULL;
    traffic.call(MPI_Ialltoallv, &request);
    escape_from([&] { MPI_Test(&request, nullptr, MPI_STATUS_IGNORE); });
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (world_rank() == 0) {
    MPI_Comm made = MPI_COMM_NULL;
    escape_from([&] { MPI_Comm_create_group(MPI_COMM_WORLD, MPI_GROUP_EMPTY, -5, &made); });
  }
  MPI_Comm copy = duplicate_of(MPI_COMM_WORLD);
  for (int tag = 3; tag < 13; ++tag) from_a_deeper_frame(copy, tag);
  MPI_Comm_free(&copy);
  if (world_rank() == 0) std::puts("done");
  MPI_Finalize();
}
