#include "replay/job/job_replay.hpp"

#include <algorithm>
#include <map>

#include "analysis/profile/breakdown.hpp"
#include "replay/job/player.hpp"
#include "replay/plan/scatter.hpp"

namespace a2av::replay {
namespace {

/// As `call_loop` measures it. No figure but a warning's rests on it.
constexpr double capture_s_per_call = 55e-9;

/// Collective. What the slowest process takes for a turn of `work`, after one that is not timed.
template <class Work>
double seconds_for(int turns, Work work) {
  work();
  MPI_Barrier(MPI_COMM_WORLD);
  const std::int64_t began_ns = monotonic_ns();
  for (int turn = 0; turn < turns; ++turn) work();
  double seconds = static_cast<double>(monotonic_ns() - began_ns) / 1e9 / turns;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

/// Collective. A barrier, and a ring of messages that are as large as a few milliseconds allow.
Prices measure_prices(exchange::Memory& memory) {
  constexpr double enough_s = 0.005;
  Prices prices{seconds_for(10, [] { MPI_Barrier(MPI_COMM_WORLD); })};
  exchange::Block buffer;
  together([&] { buffer = memory.allocate(2 * Bytes{priced_bytes}); });
  const Id own = number_of(own_process());
  const Id all = process_count();
  const OwnedComm ring = exchange::make_graph(MPI_COMM_WORLD, {{(own + 1) % all}, {(own + all - 1) % all}});
  for (int bytes = 64 << 10; bytes <= priced_bytes && !(prices.byte * bytes / 4 > enough_s); bytes *= 4) {
    const auto pass_on = [&] {
      MPI_Neighbor_allgather(buffer.data.get(), bytes, MPI_BYTE, buffer.data.get() + priced_bytes, bytes,
                             MPI_BYTE, ring.get());
    };
    prices.byte = seconds_for(2, pass_on) / bytes;
  }
  return prices;
}

std::vector<double> of_slowest(double total, std::vector<double> series) {
  struct {
    double total;
    int process;
  } slowest{total, static_cast<int>(number_of(own_process()))};
  MPI_Allreduce(MPI_IN_PLACE, &slowest, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
  MPI_Bcast(series.data(), static_cast<int>(series.size()), MPI_DOUBLE, slowest.process, MPI_COMM_WORLD);
  return series;
}

}  // namespace

void JobReplay::plan(const Workload& workload, const Design& design, Result& result) {
  const Trace& trace = workload.trace;
  if (!trace.timings.timeline) return;
  design_ = &design;
  result_ = &result;
  for (Condition condition : design.conditions) {
    condition.buffers = BufferState::recorded;
    const auto is_alike = [&](const Condition& other) {
      return other.exchange == condition.exchange && other.plan == condition.plan;
    };
    if (condition.traffic == TrafficPart::whole && std::ranges::none_of(conditions_, is_alike))
      conditions_.push_back(condition);
  }
  try {
    if (const auto obstacle = obstacle_to_playing(trace)) throw Unplayable{obstacle_words(*obstacle)};
    if (workload.lost_orders) throw Unplayable{"its all-to-all calls overlap, which only --mode trace keeps"};
    plans_.emplace(trace, design.placements.size());
  } catch (const Unplayable& unplayable) {
    result.whole_run = {.withheld = unplayable.reason};
  }
  summary_.ranks = trace.ranks;
  summary_.processes = trace.processes;
  summary_.rest = trace.rest;
}

bool JobReplay::agree_to_play() const {
  bool plays = plans_.has_value();
  broadcast(plays);
  return plays;
}

bool JobReplay::play(const JobOptions& options, std::int64_t deadline_ns, Workers& workers,
                     const Machine& machine, const Memories& memories) {
  JobTotals totals = plans_ ? plans_->totals : JobTotals();
  std::vector<ExcerptBounds> excerpts = plans_ ? plans_->excerpts : std::vector<ExcerptBounds>();
  broadcast(totals);
  broadcast(excerpts);
  broadcast(conditions_);
  const auto time_left = [&] {
    double seconds = static_cast<double>(deadline_ns - monotonic_ns()) / 1e9;
    broadcast(seconds);
    return seconds;
  };
  const JobFacts facts{totals, excerpts, measure_prices(memories.of(false)), process_count(),
                       static_cast<Id>(conditions_.size())};
  const Bytes most_bytes = most_bytes_played(facts, options, time_left());
  std::map<Id, Player> players;
  for (const Condition& condition : conditions_) {
    if (players.contains(condition.plan)) continue;
    std::vector<ProcessId> process_of_rank;
    if (plans_) process_of_rank = design_->placements[condition.placement].process_of_rank;
    broadcast(process_of_rank);
    std::vector<Rank> rank_of_process(plans_ ? process_of_rank.size() : 0);
    for (Rank rank = 0; rank < rank_of_process.size(); ++rank)
      rank_of_process[number_of(process_of_rank[rank])] = rank;
    const auto plan_of = [&](ProcessId process) {
      return plans_->encoded[rank_of_process[number_of(process)]];
    };
    const std::string bytes = scatter(own_process(), process_count(), plan_of, {send_bytes, receive_bytes});
    JobPlan plan;
    together([&] { plan = decode_job_plan(bytes, most_bytes); });
    players.try_emplace(condition.plan, std::move(plan), totals.splits, std::move(process_of_rank),
                        workers.runner(condition.plan), machine, memories);
  }
  plans_.reset();

  const auto play = [&](Id id, const Passage& passage, bool timed) {
    return players.at(conditions_[id].plan).play(conditions_[id], passage, options.compute_ratio, timed);
  };
  WholeRun made = play_job(facts, options, {play, of_slowest, time_left});
  if (!is_root()) return true;
  if (made.runs.empty()) {
    result_->warnings.emplace_back(
        "the whole job is not timed, since too little of it fit in the time; raise --max-time, or add "
        "--no-rest");
    return false;
  }
  const Breakdown breakdown = breakdown_of(summary_).value();
  made.compute_ratio = options.compute_ratio;
  made.measured = breakdown.run;
  made.interrupts = totals.interrupts.mean_taken_s;
  if (const double of_capture = totals.calls * capture_s_per_call;
      of_capture > std::max(0.1 * made.measured, 0.02))
    result_->warnings.push_back(
        fmt::format("the job makes so many calls that capture itself took roughly {:.0f}% of its measured "
                    "run; the prediction is for a run without capture",
                    std::min(90.0, 100 * of_capture / made.measured)));
  for (std::size_t id = 0; id < conditions_.size(); ++id) {
    Estimate& seconds = made.runs[id].seconds;
    seconds.low = std::max(0.0, seconds.low - options.compute_ratio * totals.interrupts.most_left_s);
    seconds.high += options.compute_ratio * totals.interrupts.most_taken_s;
    made.runs[id].exchange = exchange::catalogue()[conditions_[id].exchange].name;
    made.runs[id].placement = design_->placements[conditions_[id].placement].name;
  }
  const auto obstacle = unreplayed_obstacle(summary_, breakdown, result_->hosts.size(), facts.prices,
                                            made.runs[0].seconds.value);
  result_->whole_run = obstacle ? WholeRun{.withheld = obstacle_words(*obstacle)} : std::move(made);
  return true;
}

}  // namespace a2av::replay
