#include "replay/run/reducer.hpp"

namespace a2av::replay {
namespace {

double seconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

/// Reduced with MPI_MAX.
struct Latest {
  std::int64_t enter_ns = INT64_MIN;
  std::int64_t exit_ns = INT64_MIN;
  std::int64_t duration_ns = 0;
  std::int64_t start_ns = INT64_MIN;          ///< the entry, less the delay that the rank was given
  std::int64_t negated_start_ns = INT64_MIN;  ///< which gives the earliest
};

/// Reduced with MPI_SUM.
struct Sums {
  double duration = 0;
  double wait = 0;
  double ranks = 0;
};

Measured measured_of(const StartRule& rule, const Latest& latest, const Sums& sums) {
  return judge(rule,
               {seconds(latest.duration_ns), sums.duration / sums.ranks, sums.wait / sums.ranks,
                seconds(latest.exit_ns - latest.enter_ns)},
               latest.start_ns == INT64_MIN ? 0 : seconds(latest.start_ns + latest.negated_start_ns));
}

InsideMpi inside_of(const OwnTiming& timing, Span span) {
  return {span, timing.flight ? &*timing.flight : nullptr};
}

/// The sum of weight × median, from the medians of each kind of the plan.
ProcessTimes over_all_calls(const Plan& plan, std::span<const ProcessTimes> medians) {
  ProcessTimes sum;
  for (const PlannedCall& call : plan.calls) {
    sum.time += medians[call.kind].time;
    sum.wait += medians[call.kind].wait;
  }
  return sum;
}

}  // namespace

Reducer::Reducer(std::span<const Plan> plans, std::span<const Condition> conditions, Id points,
                 const CommonClock& clock)
    : plans_(plans), conditions_(conditions), clock_(clock), sums_(conditions, points) {
  for (const Condition& condition : conditions) own_.emplace_back(plans[condition.plan].kinds.size());
}

void Reducer::keep(const Task& task, const OwnTiming& timing, double wait, bool missed) {
  if (task.drawn) return;
  OwnSamples& own = own_[task.condition][timing.kind];
  if (missed && (!own.in_reserve || !own.time.empty())) return;
  if (own.in_reserve && !task.trial && !missed) own = {{}, {}, false};
  own.time.push_back(static_cast<float>(seconds(inside_of(timing, timing.span).ns())));
  own.wait.push_back(static_cast<float>(wait));
}

std::vector<Measured> Reducer::reduce(const Task& task, std::span<const OwnTiming> timings) {
  const auto on_common_clock = [&](Span span) {
    const std::int64_t enter_ns = clock_.common_ns(span.enter_ns);
    return Span{enter_ns, enter_ns + (span.exit_ns - span.enter_ns)};
  };
  std::vector<Latest> latest(task.count);
  for (const OwnTiming& timing : timings) {
    const Span span = on_common_clock(timing.span);
    Latest& own = latest[timing.index] = {span.enter_ns, span.exit_ns, inside_of(timing, span).ns()};
    if (!timing.delay_ns) continue;
    own.start_ns = clock_.common_ns(timing.span.enter_ns - *timing.delay_ns);
    own.negated_start_ns = -own.start_ns;
  }
  constexpr std::size_t fields = sizeof(Latest) / sizeof(std::int64_t);
  MPI_Allreduce(MPI_IN_PLACE, latest.data(), static_cast<int>(fields * task.count), MPI_INT64_T, MPI_MAX,
                MPI_COMM_WORLD);

  std::vector<Sums> own(task.count);
  SpentTime spent_time;
  for (const OwnTiming& timing : timings) {
    InsideMpi inside = inside_of(timing, on_common_clock(timing.span));
    const Latest& all = latest[timing.index];
    own[timing.index] = {seconds(inside.ns()), seconds(inside.waited_ns(all.enter_ns)), 1};
    const Measured measured = measured_of(task.start, all, own[timing.index]);
    keep(task, timing, own[timing.index].wait, measured.missed);
    // Waiting for a rank that missed its start is the replay's doing, and no cost of the call.
    if (Span& span = inside.spans[0]; measured.doubt_s > 0 && timing.delay_ns)
      span.enter_ns += wait_ns(span, std::min(all.start_ns + *timing.delay_ns, all.enter_ns));
    spent_time.add(inside, all.enter_ns, false);
  }
  const auto [spent, waited] = spent_time.spent_and_wait();
  sums_.add(task, {spent, spent - waited});
  std::vector<Sums> sums(is_root() ? task.count : 0);
  MPI_Reduce(own.data(), sums.data(), static_cast<int>(3 * task.count), MPI_DOUBLE, MPI_SUM, 0,
             MPI_COMM_WORLD);

  std::vector<Measured> measured;
  for (std::size_t i = 0; i < sums.size(); ++i)
    measured.push_back(measured_of(task.start, latest[i], sums[i]));
  return measured;
}

RoundEstimates Reducer::estimates(Id rounds) const {
  return sums_.estimates(rounds, [](std::vector<double>& figures) {
    if (!figures.empty())
      MPI_Allreduce(MPI_IN_PLACE, figures.data(), static_cast<int>(figures.size()), MPI_DOUBLE, MPI_MAX,
                    MPI_COMM_WORLD);
  });
}

std::vector<ProcessTimes> Reducer::gather_times(Id rounds, bool drawn) const {
  std::vector<ProcessTimes> times;
  for (Id condition = 0; condition < conditions_.size(); ++condition) {
    if (drawn) {
      const OwnCost cost = sums_.mean(condition, rounds);
      times.push_back({cost.spent, std::max(cost.spent - cost.transfer, 0.0)});
      continue;
    }
    std::vector<ProcessTimes> medians;
    for (const OwnSamples& own : own_[condition])
      medians.push_back(
          {median({own.time.begin(), own.time.end()}), median({own.wait.begin(), own.wait.end()})});
    times.push_back(over_all_calls(plans_[conditions_[condition].plan], medians));
  }
  std::vector<ProcessTimes> gathered(is_root() ? times.size() * process_count() : 0);
  const auto bytes = static_cast<int>(times.size() * sizeof(ProcessTimes));
  MPI_Gather(times.data(), bytes, MPI_BYTE, gathered.data(), bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  return gathered;
}

}  // namespace a2av::replay
