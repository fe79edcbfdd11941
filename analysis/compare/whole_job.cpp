#include "analysis/compare/whole_job.hpp"

#include <numeric>

#include "analysis/compare/case_matching.hpp"
#include "analysis/profile/cost.hpp"
#include "analysis/statistics/estimates.hpp"
#include "core/base/error.hpp"
#include "core/trace/facts.hpp"
#include "core/trace/provenance.hpp"
#include "core/trace/rest_patterns.hpp"

namespace a2av {
namespace {

/// After the played parts comes what the calls cost the rank that spent longest in them.
using LaunchParts = std::array<Estimate, played_parts + 1>;
constexpr Estimate no_time{0, 0, 0};

/// What one side's launches took for the calls on their own, and a simulation for the rest.
class ReplaySide {
 public:
  ReplaySide(const Platform& platform, Id condition, const Trace& trace, bool of_transfer)
      : simulated_(platform.first().model() != nullptr) {
    for (const Result& launch : platform.launches) {
      const auto rest =
          std::ranges::find(launch.rest, launch.conditions[condition].placement, &RestResult::placement);
      const bool found = simulated_ && rest != launch.rest.end();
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

/// What a simulation shows.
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

/// In how many of three ways a side is the platform of the capture.
int likeness_to(const Trace& trace, const Result& side) {
  const bool same_layout =
      std::ranges::is_permutation(ranks_by_host(side), ranks_by_host(trace.hosts, trace.processes));
  return int{trace.provenance.at("mpi").starts_with(side.library())} + int{same_layout} +
         int{same_layout && std::ranges::is_permutation(side.hosts, trace.hosts)};
}

double factor_between(double a, double b) { return std::max(a / b, b / a); }

/// The parts of the run that stay as they were, or go with the computing.
void add_measured_parts(WholeJob& job, const Breakdown& breakdown) {
  job.parts[0].measured = breakdown.computing;
  job.parts[1].measured = breakdown.all_to_all;
  for (std::size_t each = 0; each < rest_classes; ++each)
    job.parts[2 + each].measured = breakdown.classes[each].mean;
  for (PartPrediction& part : job.parts) part.predicted = part.measured;
  job.parts[0].predicted *= job.compute_ratio;
}

/// If the replay had another speed of computing, the change may hide behind the time in MPI, or bare some.
void predict_from_play(WholeJob& job, const Breakdown& breakdown, const std::optional<PlayedRun>& here,
                       const PlayedRun& there, double played_ratio) {
  const double more_computing = (job.compute_ratio - played_ratio) * breakdown.most_computing;
  const double hidden = std::clamp(there.seconds.value - played_ratio * breakdown.most_computing, 0.0,
                                   std::abs(more_computing));
  const double error_at_home = here ? std::abs(here->seconds.value - job.run) : 0;
  job.predicted_run = sum_of(sum_of(there.seconds, {0, -error_at_home, error_at_home}),
                             {more_computing, more_computing - (more_computing > 0 ? hidden : 0),
                              more_computing + (more_computing < 0 ? hidden : 0)});
  job.predicted_run.low = std::max(job.predicted_run.low, 0.0);
  double in_mpi = job.predicted_run.value;
  for (std::size_t each = 0; each < job_parts; ++each)
    in_mpi -= each == 0 || each > played_parts ? job.parts[each].predicted : 0;
  const double timed = std::accumulate(there.in_mpi.begin(), there.in_mpi.end(), 0.0);
  for (std::size_t each = 0; each < played_parts; ++each) {
    PartPrediction& part = job.parts[1 + each];
    part.here = here ? here->in_mpi[each] : unknown;
    part.there = there.in_mpi[each];
    part.predicted = timed > 0 ? std::max(in_mpi, 0.0) * part.there / timed : 0;
  }
}

/// The model knows the traffic and not its order. At best, computing hides all of it. At worst it hides none,
/// and none of the measured time in MPI goes.
void predict_from_model(WholeJob& job, const Breakdown& breakdown, const std::optional<ReplaySide>& here,
                        const ReplaySide& there) {
  // The others wait for the rank that computes most.
  const double unchanged = job.run + (job.compute_ratio - 1) * breakdown.most_computing;
  double run = unchanged;
  for (std::size_t each = 0; each < played_parts; ++each) {
    PartPrediction& part = job.parts[1 + each];
    part.there = there.total(each, each + 1).value;
    if (here && (each == 0 || here->has_rest)) part.here = here->total(each, each + 1).value;
    part.predicted = std::isnan(part.here) ? std::max(part.measured, part.there)
                                           : moved(part.measured, part.here, part.there);
    run += part.predicted - part.measured;
  }
  const double computing = job.compute_ratio * breakdown.most_computing;
  const Estimate traffic = there.total(0, played_parts);
  run = std::max(run, computing);
  job.predicted_run = {run, one_run(std::min(run, std::max(computing, traffic.low))).low,
                       one_run(std::max(run, unchanged + traffic.high)).high};
}

/// The change is as unsure as the replay here is unlike the application.
Estimate predict_spent(const Cost& cost, const std::optional<ReplaySide>& here, const ReplaySide& there,
                       bool of_transfer) {
  const double measured = of_transfer && !std::isnan(cost.transfer()) ? cost.transfer() : cost.spent;
  const Estimate ours =
      here ? here->total(played_parts, played_parts + 1) : Estimate{measured, measured, measured};
  const Estimate theirs = there.total(played_parts, played_parts + 1);
  const double spent = moved(cost.spent, ours.value, theirs.value);
  const double error = std::abs(spent - cost.spent) * std::fmin(1, std::abs(ours.value / measured - 1));
  const Estimate plain = sum_of(sum_of(one_run(cost.spent), difference_of(theirs, ours)), {0, -error, error});
  return {spent, std::max(0.0, spent - (plain.value - plain.low)), spent + (plain.high - plain.value)};
}

void check_side(const Trace& trace, const std::string& name, const Platform& side) {
  const Result& result = side.first();
  if (result.capture())
    fail("{} is a trace; with --application, each side is a replay or a simulation of {}", side.name, name);
  if (device_of(trace).empty() && result.memory != MemoryKind::host)
    fail("{} is a replay from a GPU, and the buffers of {} were on the host", side.name, name);
  if (!is_of_job(side, trace))
    fail("{} is not of the calls of {}: it is of another trace, or was rescaled or scaled", side.name, name);
}

std::optional<PlayedRun> played_under(const Platform& side, Id condition) {
  const ConditionNames& names = side.first().conditions[condition];
  for (const PlayedRun& run : side.whole_run ? side.whole_run->runs : std::vector<PlayedRun>()) {
    if (run.exchange == names.exchange && run.placement == names.placement) return run;
  }
  return std::nullopt;
}

void explain_no_play(WholeJob& job, const Trace& trace, const Platform& there) {
  job.obstacle = trace.timings.timeline ? Unforeseeable::not_played : Unforeseeable::no_timeline;
  for (const std::string& note : trace.notes) {
    if (note.starts_with(no_timeline_note)) job.reason = note.substr(no_timeline_note.size());
  }
  if (there.whole_run && !there.whole_run->withheld.empty()) job.reason = there.whole_run->withheld;
}

}  // namespace

bool is_of_job(const Platform& side, const Trace& trace) {
  const Result& result = side.first();
  return !result.capture() && (!device_of(trace).empty() || result.memory == MemoryKind::host) &&
         result.trace_identity == trace_identity(trace) &&
         same_rest(result.rest_identity, rest_identity(trace));
}

std::optional<Unforeseeable> obstacle_to_playing(const Trace& trace) {
  const std::optional<Breakdown> breakdown = breakdown_of(trace);
  if (!trace.calls.empty() && !trace.timed() && !trace.timings.timeline) return Unforeseeable::no_times;
  if (shared_cores(trace)) return Unforeseeable::shared_cores;
  if (!breakdown || std::isnan(breakdown->run)) return Unforeseeable::no_rest;
  if (!trace.complete) return Unforeseeable::incomplete;
  if (!breakdown->whole) return Unforeseeable::left_out;
  if (breakdown->of(RestClass::one_sided).spent >= least_share_of_run * breakdown->run)
    return Unforeseeable::one_sided;
  return std::nullopt;
}

/// Some calls are not replayed, and are taken to last as long as they did. Within a host a one-sided call is
/// a mere copy, so its time there says nothing of a network. There each may cost a round trip, and wait until
/// its target next calls MPI.
std::optional<Unforeseeable> unreplayed_obstacle(const Trace& trace, const Breakdown& breakdown,
                                                 std::size_t hosts, const Prices& prices, double run_s) {
  if (hosts == 1) return std::nullopt;
  // Nothing is known of a price that is no number.
  const auto could_matter = [&](double seconds) { return !(seconds < least_share_of_run * run_s); };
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

std::optional<Unforeseeable> obstacle_to_modelling(const Trace& trace, std::size_t hosts,
                                                   const Prices& prices) {
  if (const auto obstacle = obstacle_to_playing(trace)) return obstacle;
  if (!device_of(trace).empty()) return Unforeseeable::device;
  const Breakdown breakdown = breakdown_of(trace).value();
  return unreplayed_obstacle(trace, breakdown, hosts, prices, breakdown.run);
}

WholeJob whole_job(const Trace& trace, const std::string& name, const Platform* here, const Platform& there,
                   std::optional<double> compute_ratio) {
  if (here != nullptr) check_side(trace, name, *here);
  check_side(trace, name, there);
  const ConditionPair conditions =
      here != nullptr ? pair_conditions(here->first(), there.first())[0] : ConditionPair();
  const bool of_transfer = (here == nullptr || knows_transfer(*here, conditions.baseline)) &&
                           knows_transfer(there, conditions.other);
  std::optional<ReplaySide> ours;
  if (here != nullptr) ours.emplace(*here, conditions.baseline, trace, of_transfer);
  const ReplaySide theirs(there, conditions.other, trace, of_transfer);
  const std::optional<PlayedRun> played = played_under(there, conditions.other);
  const double played_ratio = played ? there.whole_run->compute_ratio : 1;
  const Cost cost = cost_of(trace);
  const std::optional<Breakdown> breakdown = breakdown_of(trace);

  WholeJob job;
  job.name = name;
  job.here = here == nullptr ? "" : here->name;
  job.there = there.name;
  job.compute_ratio = compute_ratio.value_or(played_ratio);
  job.played = played.has_value();
  job.spent = cost.spent;
  job.run = cost.run;
  if (!std::isnan(job.spent)) job.predicted_spent = predict_spent(cost, ours, theirs, of_transfer);
  job.obstacle = obstacle_to_playing(trace);
  const auto on_host = [](const Platform* side) {
    return side != nullptr && side->first().memory == MemoryKind::host;
  };
  if (!job.obstacle && !device_of(trace).empty() &&
      (on_host(here) || on_host(&there) || !has_device_traffic(trace)))
    job.obstacle = Unforeseeable::device;
  if (!job.obstacle && !played && (!there.first().model() || !theirs.has_rest || there.whole_run))
    explain_no_play(job, trace, there);
  if (!job.obstacle && !played)
    job.obstacle =
        unreplayed_obstacle(trace, *breakdown, there.first().hosts.size(), prices_of(there.first()), job.run);

  std::optional<PlayedRun> at_home;
  if (here != nullptr && !here->first().model() && trace.provenance.contains("mpi")) {
    const int likeness = likeness_to(trace, here->first());
    const int their_likeness = there.first().model() ? 0 : likeness_to(trace, there.first());
    job.here_is_foreign = likeness < 2 || !trace.provenance.at("mpi").starts_with(here->first().library());
    if (here->whole_run && here->whole_run->compute_ratio == 1)
      at_home = played_under(*here, conditions.baseline);
    constexpr double far = 1.25;
    const double their_misfit = played ? factor_between(played->seconds.value, job.run) : unknown;
    if (their_likeness > likeness || (their_likeness == likeness && at_home && their_misfit < far &&
                                      factor_between(at_home->seconds.value, job.run) > far * their_misfit))
      job.obstacle = Unforeseeable::swapped;
  }
  if (job.obstacle == Unforeseeable::swapped || job.obstacle == Unforeseeable::shared_cores)
    job.predicted_spent = {};
  if (job.obstacle) return job;
  add_measured_parts(job, *breakdown);
  if (played) {
    job.parts[0].predicted =
        job.compute_ratio * std::max(0.0, breakdown->computing - there.whole_run->interrupts);
    predict_from_play(job, *breakdown, job.here_is_foreign ? std::nullopt : at_home, *played, played_ratio);
  } else {
    predict_from_model(job, *breakdown, ours, theirs);
  }
  return job;
}

}  // namespace a2av
