#include "replay/casting.hpp"

#include "base/units.hpp"

namespace a2av::replay {

void Casting::turn_to(Id staging) {
  staging_ = staging;
  const auto [part, placement] = programme_.stagings[staging];
  const Seating& seating = programme_.placements[placement];
  rank_of_process_.resize(trace_.ranks);
  for (Rank rank = 0; rank < trace_.ranks; ++rank) rank_of_process_[seating.processes[rank]] = rank;
  part_.reset();
  if (part == Part::whole) return;
  part_trace_ = with_part(trace_, part, seating.hosts, programme_.shortfalls);
  part_.emplace(part_trace_, whole_.kinds());
}

Plan Casting::plan_for(Id staging, Rank process) {
  if (staging != staging_) turn_to(staging);
  Plan plan = (part_ ? *part_ : whole_).plan_for(rank_of_process_[process]);
  if (const std::size_t all = plan.communicators.size() * programme_.stagings.size();
      all > max_communicators) {
    fail("rank {} needs {} at once, and the limit is {}; keep the heaviest patterns with `a2av derive --top`",
         plan.rank, count_of(all, "communicator"), max_communicators);
  }
  const std::vector<Rank>& processes =
      programme_.placements[programme_.stagings[staging].placement].processes;
  for (PlannedCommunicator& communicator : plan.communicators) {
    for (Rank& rank : communicator.ranks) rank = processes[rank];
  }
  return plan;
}

}  // namespace a2av::replay
