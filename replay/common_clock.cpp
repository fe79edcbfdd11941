#include "replay/common_clock.hpp"

#include "base/machine.hpp"
#include "base/quantile.hpp"
#include "replay/world.hpp"

namespace a2av::replay {
namespace {

struct Link {
  static std::int64_t now() { return monotonic_ns(); }
  static void send(int rank, const ClockMessage& message) {
    MPI_Send(message.data(), 2, MPI_INT64_T, rank, 2, MPI_COMM_WORLD);
  }
  static ClockMessage receive(int rank) {
    ClockMessage message{};
    MPI_Recv(message.data(), 2, MPI_INT64_T, rank, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }
};

}  // namespace

CommonClock::CommonClock() {
  const auto clocks = all_gather(clock_identity(std::hash<std::string>{}(host_name())));
  leaders_ = clock_leaders(clocks);
  own_leader_ = static_cast<std::size_t>(std::ranges::find(clocks, clocks[world_rank()]) - clocks.begin());
  if (leaders_.size() > 1) compare();
}

void CommonClock::compare() {
  const std::int64_t began_ns = monotonic_ns();
  Link link;
  ClockOffset own = estimate_offset(leaders_, static_cast<int>(world_rank()), link);
  // How far the last estimate had drifted off counts as error too.
  if (!errors_.empty() && own_leader_ == world_rank()) {
    own.error_ns = std::max(own.error_ns, std::abs(common_ns(own.local_ns) - (own.local_ns + own.offset_ns)));
  }
  std::vector<ClockOffset> all = all_gather(own);
  offset_ = all[own_leader_];
  if (errors_.empty()) first_ = offset_;
  const std::int64_t elapsed_ns = offset_.local_ns - first_.local_ns;
  if (elapsed_ns > 0)
    drift_ = static_cast<double>(offset_.offset_ns - first_.offset_ns) / static_cast<double>(elapsed_ns);

  std::ranges::partial_sort(all, all.begin() + 2, std::greater(), &ClockOffset::error_ns);
  errors_.push_back(static_cast<double>(all[0].error_ns + all[1].error_ns) / 1e9);
  // Often at first, until the drift is known, and never for more than a tenth of the time.
  const std::int64_t now_ns = monotonic_ns();
  due_ns_ = now_ns +
            std::max(std::clamp<std::int64_t>(elapsed_ns, 20'000'000, 500'000'000), 10 * (now_ns - began_ns));
}

double CommonClock::error() const { return errors_.empty() ? 0 : median(errors_); }

}  // namespace a2av::replay
