#include "replay/run/synchroniser.hpp"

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

std::int64_t Synchroniser::line_up(std::span<const MPI_Comm> comms, Sync sync, std::int64_t delay_ns,
                                   StagedCalls in_state) {
  if (sync == Sync::barrier) {
    state_setter_.stage_core(in_state, 0,
                             [](std::int64_t) {});  // after the barrier, it would pull the ranks apart again
    for (MPI_Comm comm : comms) MPI_Barrier(comm);
    const std::int64_t now_ns = monotonic_ns();
    return delay_ns == 0 ? now_ns : wait_until(now_ns + delay_ns);
  }
  const std::int64_t staging_ns = state_setter_.core_time_ns(in_state);
  std::array most{clock_.common_ns(monotonic_ns()), lead_ns_, staging_ns - delay_ns};
  for (MPI_Comm comm : comms)
    MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT64_T, MPI_MAX, comm);
  const auto [last_ready_ns, lead_ns, sweep_ns] = most;
  const std::int64_t now_ns = monotonic_ns();
  const std::int64_t needed_ns = clock_.common_ns(now_ns) - last_ready_ns;
  // It rises quickly and sinks slowly, and one interruption does not throw it far.
  lead_ns_ =
      std::clamp(std::clamp(3 * needed_ns, lead_ns_ - lead_ns_ / 64, 2 * lead_ns_), min_lead_ns, max_lead_ns);

  const std::int64_t deadline_ns =
      now_ns - needed_ns + lead_ns + std::max<std::int64_t>(sweep_ns, 0) + delay_ns;
  state_setter_.stage_core(in_state, deadline_ns - lead_ns / 2, [this](std::int64_t ns) { wait_until(ns); });
  return wait_until(deadline_ns);
}

}  // namespace a2av::replay
