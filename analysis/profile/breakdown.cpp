#include "analysis/profile/breakdown.hpp"

#include "analysis/profile/cost.hpp"
#include "core/trace/provenance.hpp"

namespace a2av {
namespace {

double seconds_in(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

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
      breakdown.classes[index].calls += times.classes[index].calls;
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
  if (trace.rest->times.empty() || ran == 0 || shared_cores(trace)) return breakdown;
  const Breakdown without_times = breakdown;

  const bool exclusive = std::ranges::any_of(
      trace.rest->times, [](const RestTimes& times) { return times.all_to_all_ns.has_value(); });
  const std::vector<double> spent = exclusive ? std::vector<double>() : spent_by_rank(trace);
  double in_mpi = 0;
  breakdown.all_to_all = 0;
  for (ClassCost& cost : breakdown.classes) cost.mean = 0;
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    const RestTimes& times = trace.rest->times[rank];
    RankBreakdown& own = breakdown.ranks.emplace_back();
    own.run = seconds_in(trace.processes[rank].run_ns);
    own.all_to_all = exclusive ? seconds_in(times.all_to_all_ns.value_or(0)) : spent[rank];
    own.computing = own.run - own.all_to_all;
    breakdown.all_to_all += own.all_to_all / ran;
    for (std::size_t each = 0; each < rest_classes; ++each) {
      ClassCost& cost = breakdown.classes[each];
      own.classes[each] = seconds_in(times.classes[each].time_ns);
      cost.spent = std::fmax(cost.spent, own.classes[each]);
      cost.mean += own.classes[each] / ran;
      own.computing -= own.classes[each];
    }
    // An earlier release added up the times of threads.
    if (!exclusive && own.run > 0 && own.computing < -0.01 * own.run) return without_times;
    in_mpi += (own.run - own.computing) / ran;
    own.computing = std::max(0.0, own.computing);
    breakdown.run = std::fmax(breakdown.run, own.run);
    breakdown.most_computing = std::fmax(breakdown.most_computing, own.computing);
  }
  breakdown.computing = std::max(0.0, breakdown.run - in_mpi);
  return breakdown;
}

}  // namespace a2av
