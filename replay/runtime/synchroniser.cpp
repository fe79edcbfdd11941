#include "replay/runtime/synchroniser.hpp"

#include <array>

namespace a2av::replay {
namespace {

constexpr std::int64_t min_lead_ns = 10'000;
constexpr std::int64_t max_lead_ns = 20'000'000;

}  // namespace

std::int64_t Synchroniser::wait_until(std::int64_t local_ns) const {
  if (sleeps_) {
    const timespec until{local_ns / 1'000'000'000, local_ns % 1'000'000'000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr);
  }
  std::int64_t now_ns = monotonic_ns();
  while (now_ns < local_ns) now_ns = monotonic_ns();
  return now_ns;
}

std::int64_t Synchroniser::line_up(MPI_Comm comm, Sync sync, std::int64_t delay_ns, std::int64_t gap_ns) {
  caches_.sweep_shared(gap_ns);
  if (sync == Sync::barrier) {
    caches_.sweep_core(gap_ns);  // after the barrier, it would pull the ranks apart again
    MPI_Barrier(comm);
    const std::int64_t now_ns = monotonic_ns();
    return delay_ns == 0 ? now_ns : wait_until(now_ns + delay_ns);
  }
  const std::array own{clock_.common_ns(monotonic_ns()), lead_ns_, caches_.core_time_ns(gap_ns)};
  std::array<std::int64_t, 3> most{};
  MPI_Allreduce(own.data(), most.data(), 3, MPI_INT64_T, MPI_MAX, comm);
  const auto [last_ready_ns, lead_ns, sweep_ns] = most;
  const std::int64_t now_ns = monotonic_ns();
  const std::int64_t needed_ns = clock_.common_ns(now_ns) - last_ready_ns;
  // It rises quickly and sinks slowly, and one interruption does not throw it far.
  lead_ns_ =
      std::clamp(std::clamp(3 * needed_ns, lead_ns_ - lead_ns_ / 64, 2 * lead_ns_), min_lead_ns, max_lead_ns);

  const std::int64_t deadline_ns = now_ns - needed_ns + lead_ns + sweep_ns + delay_ns;
  if (gap_ns > 0) caches_.sweep_core(gap_ns);
  return wait_until(deadline_ns);
}

}  // namespace a2av::replay
