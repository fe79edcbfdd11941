#include "analysis/compare/whole_job.hpp"

#include "analysis/compare/case_matching.hpp"
#include "analysis/profile/breakdown.hpp"
#include "analysis/profile/cost.hpp"
#include "base/error.hpp"
#include "statistics/estimates.hpp"
#include "trace/model/provenance.hpp"
#include "trace/model/rest_patterns.hpp"

namespace a2av {
namespace {

/// The parts that a replay times, from all-to-all on.
constexpr std::size_t replayed_parts = 3;
/// After them comes what the calls cost the rank that spent longest in them.
using LaunchParts = std::array<Estimate, replayed_parts + 1>;
constexpr Estimate no_time{0, 0, 0};

/// What one side's launches took.
class ReplaySide {
 public:
  ReplaySide(const Platform& platform, Id condition, const Trace& trace, bool of_transfer)
      : simulated_(!platform.first().simulation.empty()) {
    for (const Result& launch : platform.launches) {
      const auto rest =
          std::ranges::find(launch.rest, launch.conditions[condition].placement, &RestResult::placement);
      const bool found = rest != launch.rest.end();
      has_rest = has_rest && (found || !has_rest_traffic(trace));
      const Estimate spent = trace.calls.empty() ? no_time : spent_time(launch, condition, of_transfer);
      launches_.push_back(
          {trace.calls.empty() ? no_time : delay_of_job(launch, condition, of_transfer, spent),
           found ? rest->point_to_point : no_time, found ? rest->collectives : no_time, spent});
    }
  }

  /// Of the parts from `first` up to `end`, together.
  [[nodiscard]] Estimate total(std::size_t first, std::size_t end) const {
    std::vector<Estimate> totals;
    for (const LaunchParts& parts : launches_) {
      Estimate& sum = totals.emplace_back(no_time);
      for (const Estimate& part : std::span(parts).subspan(first, end - first))
        sum = {sum.value + part.value, sum.low + std::fmin(part.low, part.value),
               sum.high + std::fmax(part.high, part.value)};
    }
    if (std::ranges::count(totals, 0.0, &Estimate::value) > 0) return no_time;
    return simulated_ ? totals[0] : across_launches(totals);
  }

  bool has_rest = true;

 private:
  /// A rank that leaves a call early waits for the others later. So each call's slowest rank sets the pace.
  static Estimate delay_of_job(const Result& launch, Id condition, bool of_transfer, const Estimate& spent) {
    const Total typical = totals_of(launch).at(condition);
    const Estimate& slowest = of_transfer ? typical.transfer : typical.time;
    return slowest.value > spent.value ? slowest : spent;
  }

  static Estimate spent_time(const Result& launch, Id condition, bool of_transfer) {
    const auto [time, transfer] = spent_under(launch, condition);
    if (std::isnan(time.value)) return condition_totals(launch)[condition];
    const double share = of_transfer && time.value > 0 ? transfer / time.value : 1;
    return {share * time.value, share * time.low, share * time.high};
  }

  bool simulated_;
  std::vector<LaunchParts> launches_;
};

bool knows_transfer(const Platform& platform, Id condition) {
  return std::ranges::all_of(
      platform.launches, [&](const Result& launch) { return spent_under(launch, condition).transfer > 0; });
}

/// Where the replay here is slower than the application, subtracting all of it would leave too little.
double moved(double measured, double here, double there) {
  const double by_difference = measured + there - here;
  return there < here ? std::max(by_difference, measured * there / here) : by_difference;
}

/// `value`, as unsure as the measured time, the two replays and their likeness to the job make it.
Estimate with_doubts(double value, double measured, const Estimate& here, const Estimate& there) {
  const Estimate plain =
      sum_of(sum_of(one_run(measured), difference_of(there, here)), as_replayed(value - measured));
  return {value, std::max(0.0, value - (plain.value - plain.low)), value + (plain.high - plain.value)};
}

std::optional<Unforeseeable> obstacle_in(const Trace& trace, const std::optional<Breakdown>& breakdown) {
  if (!trace.calls.empty() && !trace.timed()) return Unforeseeable::no_times;
  if (shared_cores(trace)) return Unforeseeable::shared_cores;
  if (!breakdown || std::isnan(breakdown->run)) return Unforeseeable::no_rest;
  if (!trace.complete) return Unforeseeable::incomplete;
  if (!breakdown->whole) return Unforeseeable::left_out;
  if (breakdown->of(RestClass::one_sided).spent >= least_share_of_run * breakdown->run)
    return Unforeseeable::one_sided;
  return std::nullopt;
}

/// What the replay there shows of a small message, and of a byte. Each errs on the slow side.
struct Prices {
  double message = unknown;
  double byte = unknown;
};

Prices prices_of(const Result& there) {
  constexpr Bytes small_bytes = 1024;
  double quickest = unknown;
  Prices prices;
  const auto add = [&](double seconds, double bytes) {
    quickest = std::fmin(quickest, seconds);
    if (bytes <= small_bytes) prices.message = std::fmax(prices.message, seconds);
    if (bytes > 0) prices.byte = std::fmin(prices.byte, seconds / bytes);
  };
  for (const RestCase& each : there.rest.empty() ? std::vector<RestCase>() : there.rest[0].cases)
    add(each.seconds, static_cast<double>(each.bytes));
  for (const Case& each : there.cases) {
    const PatternSummary& pattern = there.patterns[each.pattern];
    if (there.groups[pattern.group].size() > 1)
      add(each.time.value,
          static_cast<double>(pattern.bytes) / std::max(1.0, static_cast<double>(pattern.messages)));
  }
  if (std::isnan(prices.message)) prices.message = quickest;
  return prices;
}

/// Some calls are not replayed, and are taken to last as long as they did. Within a host a one-sided call is
/// a mere copy, so its time there says nothing of a network. There each may cost a round trip, and wait until
/// its target next calls MPI.
std::optional<Unforeseeable> unreplayed_obstacle(const Trace& trace, const Breakdown& breakdown,
                                                 const Result& there) {
  if (there.hosts.size() == 1) return std::nullopt;
  const Prices prices = prices_of(there);
  // Nothing is known of a price that is no number.
  const auto could_matter = [&](double seconds) { return !(seconds < least_share_of_run * breakdown.run); };
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    const RestTimes& times = trace.rest->times[rank];
    const auto calls =
        static_cast<double>(times.classes[static_cast<std::size_t>(RestClass::one_sided)].calls);
    double all_calls = 0;
    for (const RestTime& time : times.classes) all_calls += static_cast<double>(time.calls);
    const bool moves_bytes = times.one_sided_bytes > 0 || !times.all_to_all_ns;
    const double pause = moves_bytes ? breakdown.ranks[rank].computing / all_calls : 0;
    const double of_bytes =
        times.one_sided_bytes > 0 ? static_cast<double>(times.one_sided_bytes) * prices.byte : 0;
    if (calls > 0 && could_matter(calls * (2 * prices.message + pause) + of_bytes))
      return Unforeseeable::one_sided;
    // Making a communicator takes an allgather and an allreduce.
    if (times.management_calls > 0 &&
        could_matter(2 * static_cast<double>(times.management_calls) * prices.message))
      return Unforeseeable::management;
  }
  return std::nullopt;
}

/// In how many of three ways a side is the platform of the capture.
int likeness_to(const Trace& trace, const Result& side) {
  const bool same_layout =
      std::ranges::is_permutation(ranks_by_host(side), ranks_by_host(trace.hosts, trace.processes));
  return int{trace.provenance.at("mpi").starts_with(side.library())} + int{same_layout} +
         int{same_layout && std::ranges::is_permutation(side.hosts, trace.hosts)};
}

/// Whether the replay there is much more like the application than that here. A replay leaves out the waiting
/// for late ranks, so only the all-to-all calls, whose transfer is known, can show that it is too quick.
bool seems_swapped(const Breakdown& breakdown, const Cost& cost, const ReplaySide& here,
                   const ReplaySide& there) {
  constexpr double far = 1.5;
  const double in_mpi = breakdown.all_to_all + breakdown.of(RestClass::point_to_point).spent +
                        breakdown.of(RestClass::collectives).spent;
  const auto misfit = [&](const ReplaySide& side) {
    const double excess = side.total(0, replayed_parts).value - in_mpi;
    const double shortfall = cost.transfer() - side.total(replayed_parts, replayed_parts + 1).value;
    const double least = least_share_of_run * breakdown.run;
    return std::max(excess > least ? 1 + excess / in_mpi : 1,
                    shortfall > least ? cost.transfer() / (cost.transfer() - shortfall) : 1);
  };
  return misfit(here) > far * misfit(there) && misfit(there) < far;
}

void predict_run(WholeJob& job, const Breakdown& breakdown, const ReplaySide& here, const ReplaySide& there) {
  job.parts[0].measured = breakdown.computing;
  job.parts[1].measured = breakdown.all_to_all;
  for (std::size_t each = 0; each < rest_classes; ++each)
    job.parts[2 + each].measured = breakdown.classes[each].mean;
  // The others wait for the rank that computes most.
  const double more_computing = (job.compute_ratio - 1) * breakdown.most_computing;
  double run = job.run + more_computing;
  for (PartPrediction& part : job.parts) part.predicted = part.measured;
  job.parts[0].predicted = job.compute_ratio * breakdown.computing;
  for (std::size_t each = 0; each < replayed_parts; ++each) {
    PartPrediction& part = job.parts[1 + each];
    part.here = here.total(each, each + 1).value;
    part.there = there.total(each, each + 1).value;
    part.predicted = moved(part.measured, part.here, part.there);
    run += part.predicted - part.measured;
  }
  const double least = job.compute_ratio * breakdown.most_computing;
  job.predicted_run = with_doubts(std::max(run, least), job.run + more_computing,
                                  here.total(0, replayed_parts), there.total(0, replayed_parts));
  job.predicted_run.low = std::max(job.predicted_run.low, one_run(least).low);
}

}  // namespace

WholeJob whole_job(const Trace& trace, const std::string& name, const Platform& here, const Platform& there,
                   double compute_ratio) {
  const std::uint64_t identity = trace_identity(trace);
  for (const Platform* side : {&here, &there}) {
    if (side->first().application)
      fail("{} is a trace; with --application, each side is a replay or a simulation of {}", side->name,
           name);
    if (device_of(trace).empty() && side->first().memory != MemoryKind::host)
      fail("{} is a replay from a GPU, and the buffers of {} were on the host", side->name, name);
    if (side->first().trace_identity != identity ||
        !same_rest(side->first().rest_identity, rest_identity(trace)))
      fail("{} is not of the calls of {}: it is of another trace, or was rescaled or scaled", side->name,
           name);
  }
  const ConditionPair conditions = pair_conditions(here.first(), there.first())[0];
  const bool of_transfer =
      knows_transfer(here, conditions.baseline) && knows_transfer(there, conditions.other);
  const ReplaySide ours(here, conditions.baseline, trace, of_transfer);
  const ReplaySide theirs(there, conditions.other, trace, of_transfer);

  WholeJob job;
  job.name = name;
  job.compute_ratio = compute_ratio;
  const Cost cost = cost_of(trace);
  job.spent = cost.spent;
  const Estimate calls_here = ours.total(replayed_parts, replayed_parts + 1);
  const Estimate calls_there = theirs.total(replayed_parts, replayed_parts + 1);
  if (!std::isnan(job.spent))
    job.predicted_spent = with_doubts(moved(job.spent, calls_here.value, calls_there.value), job.spent,
                                      calls_here, calls_there);
  const bool has_facts = trace.provenance.contains("mpi") && here.first().simulation.empty();
  const int likeness = has_facts ? likeness_to(trace, here.first()) : 0;
  const int their_likeness =
      has_facts && there.first().simulation.empty() ? likeness_to(trace, there.first()) : likeness;
  job.here_is_foreign =
      has_facts && (likeness < 2 || !trace.provenance.at("mpi").starts_with(here.first().library()));

  const std::optional<Breakdown> breakdown = breakdown_of(trace);
  job.run = std::fmax(breakdown ? breakdown->run : unknown, cost.run);
  job.obstacle = obstacle_in(trace, breakdown);
  if (!device_of(trace).empty() && (here.first().memory == MemoryKind::host ||
                                    there.first().memory == MemoryKind::host || !has_device_traffic(trace)))
    job.obstacle = job.obstacle.value_or(Unforeseeable::device);
  if (!job.obstacle && !(ours.has_rest && theirs.has_rest)) job.obstacle = Unforeseeable::rest_not_replayed;
  if (!job.obstacle) job.obstacle = unreplayed_obstacle(trace, *breakdown, there.first());
  if (their_likeness > likeness ||
      (!job.obstacle && their_likeness == likeness && seems_swapped(*breakdown, cost, ours, theirs)))
    job.obstacle = Unforeseeable::swapped;
  if (job.obstacle == Unforeseeable::swapped || job.obstacle == Unforeseeable::shared_cores)
    job.predicted_spent = {};
  if (!job.obstacle) predict_run(job, *breakdown, ours, theirs);
  return job;
}

}  // namespace a2av
