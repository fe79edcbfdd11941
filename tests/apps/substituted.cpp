// substituted SCENARIO...: what a program may do around MPI_Alltoallv that another exchange could get wrong.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "tests/apps/traffic.hpp"

namespace {

int isends = 0;
int ialltoallvs = 0;
int sends_in_flight = 0;
int most_in_flight = 0;

template <class Function>
Function* next_of(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// Rank 0 has messages for ranks 1, 2 and 3 in the first call, and for 2 and 3 in the second.
void means() {
  for (const int tag : {0, 2}) exchange(MPI_COMM_WORLD, tag);
  if (world_rank() == 0)
    std::printf("%d isends, %d at once, %d ialltoallvs\n", isends, most_in_flight, ialltoallvs);
}

void wildcard() {
  int got = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  exchange(MPI_COMM_WORLD, 1);
  MPI_Send(std::array{42}.data(), 1, MPI_INT, world_rank(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(got == 42, "the application's own message");
}

void attributes() {
  const auto copy = [](MPI_Comm, int, void*, void*, void*, int*) {
    require(false, "no attribute is copied");
    return 0;
  };
  int key = 0;
  MPI_Comm_create_keyval(copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
  exchange(MPI_COMM_WORLD, 1);
}

/// More than half of what MPICH has, all at once. The first call on each is the library's, and the second is
/// not.
void many_communicators() {
  std::vector<MPI_Comm> comms;
  for (int i = 0; i < 100 && world_rank() == 0; ++i) comms.push_back(duplicate_of(MPI_COMM_SELF));
  const bool substituted = isends + ialltoallvs > 0;
  for (int i = 0; i < 1100; ++i) {
    const int before = isends + ialltoallvs;
    exchange(comms.emplace_back(duplicate_of(MPI_COMM_WORLD)), i);
    require(isends + ialltoallvs == before, "a communicator that is used once costs nothing");
    exchange(comms.back(), 0);
    require(isends + ialltoallvs == before + (substituted ? 1 : 0), "there is room for every communicator");
  }
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

/// Senders count elements of no size, and receivers count none.
void empty_datatype() {
  Traffic traffic(MPI_COMM_WORLD, 0, no_elements);
  MPI_Datatype empty = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(0, MPI_INT, &empty);
  MPI_Type_commit(&empty);
  const std::vector threes(traffic.out.counts.size(), 3);
  MPI_Alltoallv(traffic.out.data.data(), threes.data(), traffic.out.offsets.data(), empty, traffic.got.data(),
                traffic.in.counts.data(), traffic.in.offsets.data(), MPI_INT, MPI_COMM_WORLD);
  traffic.check();
  exchange(MPI_COMM_WORLD, 1);
}

int handled = 0;
void count_error(MPI_Comm* /*comm*/, int* /*code*/, ...) { ++handled; }

/// Rank 0 prints each mistake's error class, and how often the handler has run.
void mistakes() {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_error, &handler);
  for (MPI_Comm comm : {MPI_COMM_WORLD, MPI_COMM_SELF}) MPI_Comm_set_errhandler(comm, handler);
  MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(1, MPI_INT, &uncommitted);
  Traffic traffic(MPI_COMM_WORLD, 0, [](int, int, int) { return 2; });
  const auto make = [&](int count, MPI_Datatype send_type, MPI_Datatype receive_type, MPI_Comm comm) {
    const std::vector counts(traffic.out.counts.size(), count);
    int error_class = 0;
    MPI_Error_class(MPI_Alltoallv(traffic.out.data.data(), counts.data(), traffic.out.offsets.data(),
                                  send_type, traffic.got.data(), traffic.in.counts.data(),
                                  traffic.in.offsets.data(), receive_type, comm),
                    &error_class);
    require(error_class != MPI_SUCCESS, "the call was to fail");
    if (world_rank() == 0) std::printf("class %d, handled %d\n", error_class, handled);
    exchange(MPI_COMM_WORLD, 3);
  };
  make(-1, MPI_INT, MPI_INT, MPI_COMM_WORLD);
  make(2, MPI_DATATYPE_NULL, MPI_INT, MPI_COMM_WORLD);
  make(2, uncommitted, MPI_INT, MPI_COMM_WORLD);
  make(2, MPI_INT, uncommitted, MPI_COMM_WORLD);
  make(2, MPI_INT, MPI_INT, MPI_COMM_NULL);
}

}  // namespace

// MPI's own collectives do not come through these.

extern "C" int PMPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                          MPI_Request* request) {
  if (dest != world_rank()) {
    ++isends;
    most_in_flight = std::max(most_in_flight, ++sends_in_flight);
  }
  return next_of(PMPI_Isend, __func__)(buf, count, datatype, dest, tag, comm, request);
}

extern "C" int PMPI_Wait(MPI_Request* request, MPI_Status* status) {
  sends_in_flight = 0;
  return next_of(PMPI_Wait, __func__)(request, status);
}

extern "C" int PMPI_Ialltoallv(const void* sendbuf, const int* sendcounts, const int* sdispls,
                               MPI_Datatype sendtype, void* recvbuf, const int* recvcounts,
                               const int* rdispls, MPI_Datatype recvtype, MPI_Comm comm,
                               MPI_Request* request) {
  ++ialltoallvs;
  return next_of(PMPI_Ialltoallv, __func__)(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts,
                                            rdispls, recvtype, comm, request);
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{{"means", means},
                                                    {"wildcard", wildcard},
                                                    {"attributes", attributes},
                                                    {"many_communicators", many_communicators},
                                                    {"empty_datatype", empty_datatype},
                                                    {"mistakes", mistakes}};
  MPI_Init(&argc, &argv);
  for (int word = 1; word < argc; ++word) scenarios.at(argv[word])();
  const int rank = world_rank();
  MPI_Finalize();
  if (rank == 0) std::puts("done");
}
