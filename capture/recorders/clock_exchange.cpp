#include "capture/recorders/clock_exchange.hpp"

#include <unistd.h>

#include "core/preload/mpi_services.hpp"

namespace a2av::capture {
namespace {

struct Link {
  MPI_Comm comm;

  static std::int64_t now() { return monotonic_ns(); }
  void send(int rank, const ClockMessage& message) const {
    PMPI_Send(message.data(), 2, MPI_INT64_T, rank, 0, comm);
  }
  ClockMessage receive(int rank) const {  // NOLINT(*-use-nodiscard)
    ClockMessage message{};
    PMPI_Recv(message.data(), 2, MPI_INT64_T, rank, 0, comm, MPI_STATUS_IGNORE);
    return message;
  }
};

}  // namespace

ClockExchange::ClockExchange(std::uint64_t clock) {
  PMPI_Comm_dup(MPI_COMM_WORLD, &comm_);
  PMPI_Comm_rank(comm_, &rank_);
  PMPI_Comm_size(comm_, &ranks_);
  std::vector<std::uint64_t> clocks(static_cast<std::size_t>(ranks_));
  PMPI_Allgather(&clock, 1, MPI_UINT64_T, clocks.data(), 1, MPI_UINT64_T, comm_);
  leaders_ = clock_leaders(clocks);
  own_leader_ = static_cast<int>(std::ranges::find(clocks, clock) - clocks.begin());
}

std::string ClockExchange::job() const {
  std::array<std::int64_t, 2> name{clock_ns(CLOCK_REALTIME), getpid()};
  PMPI_Bcast(name.data(), 2, MPI_INT64_T, 0, comm_);
  return std::to_string(name[0]) + "-" + std::to_string(name[1]);
}

int ClockExchange::first_rank_with(bool holds) const {
  const int own = holds ? rank_ : ranks_;
  int first = 0;
  PMPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, comm_);
  return first;
}

void ClockExchange::meet() const {
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Ibarrier(comm_, &request);
  preload::sleep_until_complete(request);
}

std::int64_t ClockExchange::now_ns() const {
  std::int64_t time_ns = monotonic_ns();
  PMPI_Bcast(&time_ns, 1, MPI_INT64_T, 0, comm_);
  return time_ns;
}

ClockOffset ClockExchange::measure() const {
  Link link{comm_};
  const ClockOffset own = estimate_offset(leaders_, rank_, link);
  if (one_clock()) return own;
  meet();  // ranks that lead no clock keep off the processors meanwhile
  std::vector<ClockOffset> all(static_cast<std::size_t>(ranks_));
  PMPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, comm_);
  return all[static_cast<std::size_t>(own_leader_)];
}

}  // namespace a2av::capture
