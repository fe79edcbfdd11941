// sessions SCENARIO: programs that use what MPI 4 and 4.1 added. Built for libraries that have it.

#include <array>
#include <string>

#include "tests/apps/traffic.hpp"

#ifdef MPI_SESSION_NULL  // Open MPI 5 has sessions, and calls itself MPI 3.1
namespace {

/// All ranks, in reverse order, without MPI_COMM_WORLD.
class Session {
 public:
  Session() {
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Comm forwards = MPI_COMM_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session_);
    MPI_Group_from_session_pset(session_, "mpi://WORLD", &all);
    MPI_Group_rank(all, &rank_);
    MPI_Group_size(all, &ranks_);
    MPI_Comm_create_from_group(all, "a2av.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &forwards);
    MPI_Comm_split(forwards, 0, -rank_, &comm_);
    MPI_Comm_free(&forwards);
    MPI_Group_free(&all);
  }

  void exchange(int tag) const {
    Side out;
    Side in;
    for (int peer = ranks_ - 1; peer >= 0; --peer) {
      out.add(elements(rank_, peer, tag), rank_, peer, tag);
      in.add(elements(peer, rank_, tag), peer, rank_, tag);
    }
    std::vector<int> got(in.data.size(), Side::untouched);
    MPI_Alltoallv(out.data.data(), out.counts.data(), out.offsets.data(), MPI_INT, got.data(),
                  in.counts.data(), in.offsets.data(), MPI_INT, comm_);
    if (got != in.data) std::abort();
  }

  void end() {
    MPI_Comm_free(&comm_);
    MPI_Session_finalize(&session_);
  }

 private:
  MPI_Session session_ = MPI_SESSION_NULL;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int ranks_ = 0;
};

#if 10 * MPI_VERSION + MPI_SUBVERSION >= 41
/// Each call is over long before its Wait.
void statuses() {
  for (int tag = 0; tag < 3; ++tag) {
    Traffic traffic(MPI_COMM_WORLD, tag);
    std::array requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    traffic.call(MPI_Ialltoallv, &requests[1]);
    std::array<int, 2> indices{};
    for (int done = 0; done == 0;) {
      if (tag == 0) MPI_Request_get_status_all(2, requests.data(), &done, MPI_STATUSES_IGNORE);
      if (tag == 1) MPI_Request_get_status_any(2, requests.data(), indices.data(), &done, MPI_STATUS_IGNORE);
      if (tag == 2)
        MPI_Request_get_status_some(2, requests.data(), &done, indices.data(), MPI_STATUSES_IGNORE);
    }
    for (const double until = MPI_Wtime() + 0.5; MPI_Wtime() < until;) continue;
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    traffic.check();
  }
}
#else
void statuses() { std::abort(); }
#endif

}  // namespace

int main(int argc, char** argv) {
  const std::string scenario = argc > 1 ? argv[1] : "";
  if (scenario == "statuses" || scenario == "after_init") MPI_Init(&argc, &argv);
  if (scenario == "statuses") {
    statuses();
    return MPI_Finalize();
  }
  Session first;
  first.exchange(0);
  if (scenario == "before_init") MPI_Init(&argc, &argv);
  if (scenario == "before_init" || scenario == "after_init") {
    exchange(MPI_COMM_WORLD, 1);
    first.exchange(2);
    first.end();
    return MPI_Finalize();
  }
  if (scenario == "in_turn") first.end();
  Session second;
  second.exchange(1);
  if (scenario != "in_turn") first.end();
  second.exchange(2);
  second.end();
}
#else
int main() { return 2; }
#endif
