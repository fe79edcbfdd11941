// A PMPI tool that counts calls. With FLIP_CALL=N it also flips the last byte that rank 1 receives from
// rank 0 in the Nth call that has one.

#include <dlfcn.h>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

int calls = 0;

}  // namespace

extern "C" int MPI_Alltoallv(const void* send, const int* send_counts, const int* send_offsets,
                             MPI_Datatype send_type, void* receive, const int* receive_counts,
                             const int* receive_offsets, MPI_Datatype receive_type, MPI_Comm comm) {
  const int code = PMPI_Alltoallv(send, send_counts, send_offsets, send_type, receive, receive_counts,
                                  receive_offsets, receive_type, comm);
  ++calls;
  static int candidates = 0;
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  const char* flip = std::getenv("FLIP_CALL");
  if (flip != nullptr && rank == 1 && receive_counts[0] > 0 && ++candidates == std::stoi(flip)) {
    static_cast<char*>(receive)[receive_offsets[0] + receive_counts[0] - 1] ^= 1;
  }
  return code;
}

extern "C" int MPI_Send(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  return PMPI_Send(buffer, count, type, to, tag, comm);
}

/// Open MPI's own linear algorithm, to see whether a replay really switches to it.
extern "C" int ompi_coll_base_alltoallv_intra_basic_linear(void* a, void* b, void* c, void* d, void* e,
                                                           void* f, void* g, void* h, void* i, void* j) {
  std::puts("linear algorithm");
  using Function = decltype(ompi_coll_base_alltoallv_intra_basic_linear);
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, __func__))(a, b, c, d, e, f, g, h, i, j);
}

extern "C" int MPI_Finalize() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::printf("the other tool saw %d calls\n", calls);
  int level = 0;
  PMPI_Query_thread(&level);
  if (rank == 0 && level == MPI_THREAD_MULTIPLE) std::puts("every thread may call MPI");
  return PMPI_Finalize();
}
