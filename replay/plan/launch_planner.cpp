#include "replay/plan/launch_planner.hpp"

#include <algorithm>

#include "analysis/experiments/traffic_part.hpp"

namespace a2av::replay {
namespace {

bool takes_graphs(const Condition& condition) {
  return exchange::catalogue()[condition.exchange].method == exchange::Method::neighborhood;
}

}  // namespace

LaunchPlanner::LaunchPlanner(const Trace& trace, const Design& design)
    : trace_(trace),
      design_(design),
      whole_(trace),
      kept_exchanges_(exchanges_to_keep(whole_.communicators(), design.planned.size(),
                                        std::ranges::any_of(design.conditions, takes_graphs))) {}

void LaunchPlanner::turn_to(Id plan) {
  if (plan == plan_) return;
  plan_ = plan;
  const Condition& condition = design_.conditions[design_.planned[plan]];
  const Permutation& placement = design_.placements[condition.placement];
  rank_of_process_.resize(trace_.ranks);
  for (Rank rank = 0; rank < trace_.ranks; ++rank)
    rank_of_process_[number_of(placement.process_of_rank[rank])] = rank;
  part_.reset();
  if (condition.traffic == TrafficPart::whole) return;
  part_trace_ = with_part(trace_, condition.traffic, placement.host_of_rank, design_.shortfalls);
  part_.emplace(part_trace_, whole_.kinds());
}

Plan LaunchPlanner::plan_for(Id plan, ProcessId process) {
  turn_to(plan);
  Plan own = (part_ ? *part_ : whole_).plan_for(rank_of_process_[number_of(process)]);
  own.kept_exchanges = kept_exchanges_;
  return own;
}

std::vector<RankFigures> LaunchPlanner::rank_figures(Id plan) {
  turn_to(plan);
  const Permutation& placement = design_.placements[design_.conditions[design_.planned[plan]].placement];
  std::vector<RankFigures> figures;
  for (const Traffic& traffic : traffic_by_rank(part_ ? part_trace_ : trace_, placement.host_of_rank))
    figures.push_back({placement.process_of_rank[figures.size()], traffic});
  return figures;
}

}  // namespace a2av::replay
