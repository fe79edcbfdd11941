// a2av-replay-smpi, which `a2av simulate` runs. A simulation has no noise, so each case is one call.

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "analysis/result_text.hpp"
#include "base/progress.hpp"
#include "base/units.hpp"
#include "replay/casting.hpp"
#include "replay/communicator.hpp"
#include "replay/exchanges/table.hpp"
#include "replay/rank_figures.hpp"
#include "replay/simulated/cluster.hpp"
#include "replay/simulated/usage.hpp"

namespace a2av::replay {
namespace {

/// SimGrid has no intercommunicators, and applies the chosen algorithm only to blocking calls.
void make_blocking_alltoallv(Job& job) {
  bool changed = false;
  for (auto& communicator : job.trace.communicators)
    changed = std::exchange(communicator.first_side, 0) != 0 || changed;
  for (Call& call : job.trace.calls) {
    changed = std::exchange(call.form, {}) != Form{} || changed;
    call.request = no_id;
  }
  if (changed) job.warnings.emplace_back("calls of other forms are simulated as a plain MPI_Alltoallv");
}

/// SimGrid counts a message's bytes in an `int`. The other exchanges cut theirs.
void check_message_sizes(const Trace& trace, const Options& options) {
  if (std::ranges::none_of(options.exchanges,
                           [](Id id) { return exchange_table()[id].name.ends_with("alltoallv"); }))
    return;
  for (const Pattern& pattern : trace.patterns) {
    if (std::ranges::any_of(pattern.cells, [](const Cell& cell) { return cell.bytes > INT32_MAX; }))
      fail("a message is past SimGrid's limit of 2 GiB; use --exchange sparse, or --scale-bytes");
  }
}

class Simulation {
 public:
  Simulation(const Trace& trace, const Programme& programme, const Venue& venue)
      : programme_(programme), venue_(venue), casting_(trace, programme), plans_(trace.ranks) {
    Bytes most = 1;
    for (Id staging = 0; staging < programme.stagings.size(); ++staging) {
      for (Rank process = 0; process < trace.ranks; ++process) {
        for (const PlannedKind& kind :
             plans_[process].emplace_back(casting_.plan_for(staging, process)).kinds)
          most = std::max({most, buffer_bytes(kind.sends), buffer_bytes(kind.receives)});
      }
    }
    buffer_bytes_ = most;
    detail.ranks.resize(trace.ranks * programme.settings.size());
    calls_.resize(casting_.whole().kinds().size() * programme.settings.size());
  }

  void run_process() {
    const Rank process = world_rank();
    // SimGrid folds this memory onto a few pages, and copies no message to or from it.
    if (regions_.send == nullptr) regions_.send = static_cast<std::byte*>(SMPI_SHARED_MALLOC(buffer_bytes_));
    if (regions_.receive == nullptr)
      regions_.receive = static_cast<std::byte*>(SMPI_SHARED_MALLOC(buffer_bytes_));
    for (Id id = 0; id < programme_.settings.size(); ++id) {
      const Plan& plan = plans_[process][programme_.settings[id].staging];
      detail.ranks[plan.rank * programme_.settings.size() + id] =
          figures_of(plan, process, venue_.host_of_process, run_setting(plan, id));
    }
    ++finished_;
  }

  void fill(Result& result) {
    progress_.reset();
    if (finished_ != result.ranks) fail("the simulation did not finish");
    for (Id id = 0; id < result.cases.size(); ++id) {
      const CallTimes times{calls_[id].longest, calls_[id].sum / calls_[id].ranks, 0, calls_[id].longest};
      Case& entry = result.cases[id];
      summarise(entry, detail.samples.emplace_back(Rounds{{times}}), 0);
      entry.time = entry.transfer = {times.time, times.time, times.time};
    }
    result.complete = true;
  }

  ResultDetail detail;

 private:
  struct CallSums {
    double longest = 0;
    double sum = 0;
    double ranks = 0;
  };

  std::vector<CallTimes> run_setting(const Plan& plan, Id setting) {
    std::deque<Communicator> communicators;
    for (const PlannedCommunicator& planned : plan.communicators)
      communicators.emplace_back(planned, venue_.host_of_process);
    std::vector<Id> communicator_of(plan.kinds.size());
    for (const PlannedCall& call : plan.calls) communicator_of[call.kind] = call.communicator;
    std::vector<CallTimes> own;
    const std::size_t kinds = casting_.whole().kinds().size();
    for (Id kind = 0; kind < kinds; ++kind) {
      if (is_root()) progress_->show(fmt::format("case {} of {}", setting * kinds + kind + 1, calls_.size()));
      std::unique_ptr<Exchange> exchange;
      if (own.size() < plan.kinds.size() && plan.kinds[own.size()].id == kind)
        exchange = exchange_table()[programme_.settings[setting].exchange].make(
            communicators[communicator_of[own.size()]], plan.kinds[own.size()]);
      const double start = line_up();
      if (exchange) {
        exchange->run(regions_);
        const double time = own.emplace_back(CallTimes{MPI_Wtime() - start, unknown, 0}).time;
        CallSums& sums = calls_[kind * programme_.settings.size() + setting];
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

  const Programme& programme_;
  const Venue& venue_;
  Casting casting_;
  std::vector<std::vector<Plan>> plans_;  ///< per process, then per staging
  Bytes buffer_bytes_ = 0;
  Regions regions_;
  std::vector<CallSums> calls_;
  Rank finished_ = 0;
  std::optional<Progress> progress_{std::in_place};
};

void simulate(std::vector<std::string> words) {
  const Arguments arguments(simulation_usage(), std::span(words).subspan(1));
  words[0] = "simulate";
  words.insert(words.begin(), "a2av");
  const Options options = read_options(arguments, words);
  if (!options.output.empty()) check_result_folder(options.output, options.force);
  Job job = load_job(options, std::nullopt);
  make_blocking_alltoallv(job);
  check_message_sizes(job.trace, options);
  SimulatedCluster cluster(arguments, job.trace.ranks);
  const Programme programme = programme_for(options, job, cluster.venue());

  Result result = planned_result(options, job, programme);
  result.simulation = cluster.description();
  result.mpi = "SimGrid SMPI";
  result.sync = "clock";
  result.hosts = cluster.venue().hosts;
  for (const Id host : cluster.venue().host_of_process) result.processes.push_back({host});
  for (const std::string& warning : result.warnings) warn(warning);
  if (job.trace.ranks > 512 && std::ranges::count(options.exchanges, 0U) > 0)
    note("MPI_Alltoallv takes ranks x ranks steps to simulate; --exchange sparse takes one per message");

  Simulation simulation(job.trace, programme, cluster.venue());
  cluster.run([&] {
    try {
      simulation.run_process();
    } catch (const std::exception&) {
      tell("error", current_failure().message);
      _exit(1);  // the other processes are inside a collective
    }
  });
  simulation.fill(result);
  const std::string folder = claim_result_folder(options);
  result.label = options.label.empty() ? file_name(folder) : options.label;
  clear_result_folder(folder);
  write_links(folder, programme);
  write_result(folder, result, simulation.detail);
  write_file("-", fmt::format("Simulated, not measured: {} on {}, {}\n{}\n\n{}{}Result: {}\n",
                              printable(result.trace_name), count_of(result.ranks, "rank"),
                              count_of(result.hosts.size(), "host"), printable(result.simulation),
                              result_text(result), links_text(programme), printable(folder)));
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
