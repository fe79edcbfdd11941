// a2av-replay-smpi, which `a2av simulate` runs. A simulation has no noise, so each case is one call.

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "analysis/statistics/cases.hpp"
#include "base/progress.hpp"
#include "base/units.hpp"
#include "exchange/mpi/exchange.hpp"
#include "replay/options.hpp"
#include "replay/output/closing_text.hpp"
#include "replay/runtime/splitting.hpp"
#include "report/text/result_text.hpp"
#include "simulator/simulated_cluster.hpp"
#include "simulator/usage.hpp"

namespace a2av::replay {
namespace {

/// SimGrid has no intercommunicators, and applies the chosen algorithm only to blocking calls.
void make_blocking_alltoallv(Workload& workload) {
  bool changed = false;
  for (auto& communicator : workload.trace.communicators)
    changed = std::exchange(communicator.first_side, 0) != 0 || changed;
  for (Call& call : workload.trace.calls) {
    changed = std::exchange(call.form, {}) != Form{} || changed;
    call.request = no_id;
  }
  if (changed) workload.warnings.emplace_back("calls of other forms are simulated as a plain MPI_Alltoallv");
}

/// SimGrid counts a message's bytes in an `int`. The other exchanges cut theirs.
void check_message_sizes(const Trace& trace, const DesignOptions& options) {
  if (!options.asks_for(exchange::Method::as_recorded) && !options.asks_for(exchange::Method::nonblocking))
    return;
  for (const Pattern& pattern : trace.patterns) {
    if (std::ranges::any_of(pattern.cells, [](const Cell& cell) { return cell.bytes > INT32_MAX; }))
      fail("a message is past SimGrid's limit of 2 GiB; use --exchange sparse, or lower --scale-bytes");
  }
}

void check_exchanges(const DesignOptions& options) {
  std::vector<exchange::Entry> simulated;
  for (const exchange::Entry& entry : exchange::catalogue()) {
    if (entry.method != exchange::Method::neighborhood && entry.method != exchange::Method::open_mpi)
      simulated.push_back(entry);
  }
  for (const Id id : options.exchanges) row_named(simulated, exchange::catalogue()[id].name);
}

class Simulation {
 public:
  Simulation(LaunchPlanner& planner, const Design& design, const Cluster& cluster, ResultDraft& draft)
      : design_(design),
        cluster_(cluster),
        kinds_(planner.whole().kinds().size()),
        plans_(cluster.host_of_process.size()),
        times_(plans_.size() * design.conditions.size()),
        calls_(kinds_ * design.conditions.size()) {
    for (Id plan = 0; plan < design.planned.size(); ++plan) {
      for (Id process = 0; process < plans_.size(); ++process) {
        for (const PlannedKind& kind :
             plans_[process].emplace_back(planner.plan_for(plan, ProcessId{process})).kinds)
          buffer_bytes_ = std::max({buffer_bytes_, buffer_bytes(kind.sends), buffer_bytes(kind.receives)});
      }
      draft.add_ranks(planner.rank_figures(plan));
    }
  }

  void run_process() {
    int process = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &process);
    // SimGrid folds this memory onto a few pages, and copies no message to or from it.
    if (regions_.send == nullptr) regions_.send = static_cast<std::byte*>(SMPI_SHARED_MALLOC(buffer_bytes_));
    if (regions_.receive == nullptr)
      regions_.receive = static_cast<std::byte*>(SMPI_SHARED_MALLOC(buffer_bytes_));
    for (Id id = 0; id < design_.conditions.size(); ++id) {
      const Plan& plan = plans_[process][design_.conditions[id].plan];
      times_[process * design_.conditions.size() + id] =
          over_all_calls(plan, run_condition(plan, id, static_cast<ProcessId>(process)));
    }
    ++finished_;
  }

  void write(ResultDraft& draft) {
    progress_.reset();
    if (finished_ != plans_.size()) fail("the simulation did not finish");
    std::vector<Rounds> samples;
    for (Id id = 0; id < calls_.size(); ++id) {
      const CallTimes times{calls_[id].longest, calls_[id].sum / calls_[id].ranks, 0, calls_[id].longest};
      Case& entry = draft.result.cases[id];
      summarise(entry, samples.emplace_back(Rounds{{times}}), 0);
      entry.time = entry.transfer = {times.time, times.time, times.time};
    }
    // Every call of a kind takes the same time here.
    for (const Total& total : totals_of(draft.result))
      draft.result.spent.push_back({total.time, total.time.value});
    draft.result.complete = true;
    draft.open();
    draft.write(std::move(samples), times_);
  }

 private:
  struct CallSums {
    double longest = 0;
    double sum = 0;
    double ranks = 0;
  };

  /// Per kind of the plan.
  std::vector<ProcessTimes> run_condition(const Plan& plan, Id condition, ProcessId process) {
    auto communicators = split_communicators(plan, number_of(cluster_.host_of_process[number_of(process)]));
    std::vector<Id> communicator_of(plan.kinds.size());
    for (const PlannedCall& call : plan.calls) communicator_of[call.kind] = call.communicator;
    std::vector<ProcessTimes> own;
    for (Id kind = 0; kind < kinds_; ++kind) {
      if (process == ProcessId{0})
        progress_->show(fmt::format("case {} of {}", condition * kinds_ + kind + 1, calls_.size()));
      std::unique_ptr<exchange::Exchange> made;
      if (own.size() < plan.kinds.size() && plan.kinds[own.size()].id == kind)
        made = make_exchange(exchange::catalogue()[design_.conditions[condition].exchange],
                             communicators[communicator_of[own.size()]], plan.kinds[own.size()]);
      const double start = line_up();
      if (made) {
        made->run(regions_);
        const double time = own.emplace_back(ProcessTimes{MPI_Wtime() - start, 0}).time;
        CallSums& sums = calls_[kind * design_.conditions.size() + condition];
        sums = {std::max(sums.longest, time), sums.sum + time, sums.ranks + 1};
      }
      line_up();  // so that the next set-up does not cross this call
    }
    return own;
  }

  static double line_up() {
    constexpr double lead_s = 1;
    double last = MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &last, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    sleep_until(last + lead_s);
    return MPI_Wtime();
  }

  const Design& design_;
  const Cluster& cluster_;
  std::size_t kinds_;
  std::vector<std::vector<Plan>> plans_;  ///< per process, then per plan
  std::vector<ProcessTimes> times_;       ///< per process, then per condition
  std::vector<CallSums> calls_;           ///< per case
  Bytes buffer_bytes_ = 1;
  exchange::Regions regions_;
  std::size_t finished_ = 0;
  std::optional<Progress> progress_{std::in_place};
};

void simulate(std::vector<std::string> words) {
  const Arguments arguments(simulation_usage(), std::span(words).subspan(1));
  words[0] = "simulate";
  words.insert(words.begin(), "a2av");
  const Options options = read_options(arguments, words);
  check_exchanges(options.design);
  check_output_folder(options.output);
  std::optional<SimulatedCluster> simulated;
  if (const auto ranks = arguments.get("ranks", parse_count))
    simulated.emplace(arguments, static_cast<Rank>(*ranks));
  Workload workload = load_workload(
      options.workload, simulated ? simulated->cluster().host_of_process : std::vector<HostId>(), false);
  make_blocking_alltoallv(workload);
  check_message_sizes(workload.trace, options.design);
  if (!simulated) simulated.emplace(arguments, workload.trace.ranks);
  const Cluster& cluster = simulated->cluster();
  const Design design = design_for(options.design, workload, cluster);
  LaunchPlanner planner(workload.trace, design);

  ResultDraft draft(options.output, workload, design, planner.whole());
  Result& result = draft.result;
  result.simulation = simulated->description();
  result.mpi = "SimGrid SMPI";
  result.sync = "clock";
  result.hosts = cluster.hosts;
  for (const HostId host : cluster.host_of_process) result.processes.push_back({host});
  for (const std::string& warning : result.warnings) warn(warning);
  if (result.ranks > 512 && options.design.asks_for(exchange::Method::as_recorded))
    note("MPI_Alltoallv takes ranks x ranks steps to simulate; --exchange sparse takes one per message");

  Simulation simulation(planner, design, cluster, draft);
  simulated->run([&] {
    try {
      simulation.run_process();
    } catch (const std::exception&) {
      tell("error", current_failure().message);
      _exit(1);  // the other processes are inside a collective
    }
  });
  simulation.write(draft);
  write_file("-", fmt::format("Simulated, not measured: {} on {}, {}\n{}\n\n{}{}Result: {}\n",
                              printable(result.trace_name), count_of(result.ranks, "rank"),
                              count_of(result.hosts.size(), "host"), printable(result.simulation),
                              result_text(result), links_text(design), printable(draft.result.folder)));
}

}  // namespace
}  // namespace a2av::replay

int main(int argc, char** argv) {
  try {
    a2av::replay::simulate({argv, argv + argc});
    return 0;
  } catch (const std::exception&) {
    const a2av::Failure failure = a2av::current_failure();
    a2av::tell("error", failure.message);
    return failure.status;
  }
}
