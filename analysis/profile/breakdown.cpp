#include "analysis/profile/breakdown.hpp"

#include "analysis/profile/cost.hpp"

namespace a2av {
namespace {

void add_class_traffic(const Rest& rest, Breakdown& breakdown) {
  ClassCost& sends = breakdown.classes[static_cast<std::size_t>(RestClass::point_to_point)];
  ClassCost& collectives = breakdown.classes[static_cast<std::size_t>(RestClass::collectives)];
  sends.bytes = collectives.bytes = 0;
  for (const RestMessages& each : rest.messages) {
    const bool is_send = each.function == RestFunction::send;
    *(is_send ? sends : collectives).bytes += each.bytes;
    sends.calls += is_send ? each.messages : 0;
  }
  for (const RestCollective& each : rest.collectives) {
    const std::size_t ranks = rest.groups[each.group].size();
    collectives.calls += each.calls;
    *collectives.bytes += each.bytes * ranks * (each.function == RestFunction::alltoall ? ranks : 1);
  }
  for (const RestTimes& times : rest.times) {
    for (const RestClass timed_only : {RestClass::one_sided, RestClass::io}) {
      const auto index = static_cast<std::size_t>(timed_only);
      breakdown.classes[index].calls += times[index].calls;
    }
  }
}

}  // namespace

std::optional<Breakdown> breakdown_of(const Trace& trace) {
  if (!trace.rest) return std::nullopt;
  Breakdown breakdown;
  breakdown.whole = trace.rest->whole;
  add_class_traffic(*trace.rest, breakdown);
  const auto ran = static_cast<double>(
      std::ranges::count_if(trace.processes, [](const Process& process) { return process.run_ns > 0; }));
  if (trace.rest->times.empty() || ran == 0) return breakdown;

  const std::vector<double> all_to_all = spent_by_rank(trace);
  double in_mpi = 0;
  breakdown.all_to_all = 0;
  for (ClassCost& cost : breakdown.classes) cost.mean = 0;
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    const double run = static_cast<double>(trace.processes[rank].run_ns) / 1e9;
    double own = all_to_all[rank];
    breakdown.all_to_all += own / ran;
    for (std::size_t each = 0; ClassCost & cost : breakdown.classes) {
      const double seconds = static_cast<double>(trace.rest->times[rank][each++].time_ns) / 1e9;
      cost.spent = std::fmax(cost.spent, seconds);
      cost.mean += seconds / ran;
      own += seconds;
    }
    in_mpi += own / ran;
    breakdown.run = std::fmax(breakdown.run, run);
    breakdown.most_computing = std::fmax(breakdown.most_computing, std::max(0.0, run - own));
  }
  breakdown.computing = std::max(0.0, breakdown.run - in_mpi);
  return breakdown;
}

}  // namespace a2av
