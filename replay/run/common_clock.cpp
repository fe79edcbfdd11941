#include "replay/run/common_clock.hpp"

#include <numeric>

#include "core/base/machine.hpp"
#include "core/base/quantile.hpp"

namespace a2av::replay {
namespace {

struct Link {
  MPI_Comm comm;

  static std::int64_t now() { return monotonic_ns(); }
  void send(int rank, const ClockMessage& message) const {
    MPI_Send(message.data(), 2, MPI_INT64_T, rank, 2, comm);
  }
  ClockMessage receive(int rank) const {
    ClockMessage message{};
    MPI_Recv(message.data(), 2, MPI_INT64_T, rank, 2, comm, MPI_STATUS_IGNORE);
    return message;
  }
};

/// Collective over the leaders.
ClockOffset offset_among(MPI_Comm leaders) {
  std::vector<int> all(size_of(leaders));
  std::iota(all.begin(), all.end(), 0);
  Link link{leaders};
  return estimate_offset(all, static_cast<int>(rank_in(leaders)), link);
}

/// Collective. The two largest errors together.
double worst_pair_ns(std::int64_t own_error_ns) {
  struct {
    double error_ns;
    int process;
  } const own{static_cast<double>(own_error_ns), static_cast<int>(own_process())};
  auto worst = own;
  MPI_Allreduce(&own, &worst, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
  double second_ns = worst.process == own.process ? 0 : own.error_ns;
  MPI_Allreduce(MPI_IN_PLACE, &second_ns, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return worst.error_ns + second_ns;
}

}  // namespace

CommonClock::CommonClock()
    : same_clock_(processes_with(clock_identity(std::hash<std::string>{}(host_name())))) {
  const Rank position = rank_in(same_clock_.get());
  several_ = size_of(same_clock_.get()) < process_count();
  if (!several_) return;
  MPI_Comm leaders = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, position == 0 ? 0 : MPI_UNDEFINED, 0, &leaders);
  if (position == 0) leaders_ = OwnedComm(leaders);
  compare();
}

void CommonClock::compare() {
  const std::int64_t began_ns = monotonic_ns();
  ClockOffset own = leaders_ ? offset_among(leaders_.get()) : ClockOffset();
  // How far the last estimate had drifted off counts as error too.
  if (leaders_ && !errors_.empty())
    own.error_ns = std::max(own.error_ns, std::abs(common_ns(own.local_ns) - (own.local_ns + own.offset_ns)));
  errors_.push_back(worst_pair_ns(own.error_ns) / 1e9);
  offset_ = own;
  MPI_Bcast(&offset_, sizeof offset_, MPI_BYTE, 0, same_clock_.get());
  if (errors_.size() == 1) first_ = offset_;
  const std::int64_t elapsed_ns = offset_.local_ns - first_.local_ns;
  if (elapsed_ns > 0)
    drift_ = static_cast<double>(offset_.offset_ns - first_.offset_ns) / static_cast<double>(elapsed_ns);

  // Often at first, until the drift is known, and never for more than a tenth of the time.
  const std::int64_t now_ns = monotonic_ns();
  due_ns_ = now_ns +
            std::max(std::clamp<std::int64_t>(elapsed_ns, 20'000'000, 500'000'000), 10 * (now_ns - began_ns));
}

double CommonClock::error() const { return errors_.empty() ? 0 : median(errors_); }

}  // namespace a2av::replay
