#include "model/predict/simulation.hpp"

#include <algorithm>

#include "analysis/compare/whole_job.hpp"
#include "analysis/experiments/traffic_part.hpp"
#include "analysis/explain/outcomes.hpp"
#include "core/base/files.hpp"
#include "core/base/machine.hpp"
#include "core/base/units.hpp"
#include "core/trace/provenance.hpp"
#include "core/trace/rest_patterns.hpp"
#include "model/predict/job.hpp"

namespace a2av::model {
namespace {

/// A condition, with what a replay cannot change.
struct Variation {
  Condition condition;
  ConditionNames names;
  bool faster_links = false;
  bool more_nodes = false;  ///< each host gives half of its ranks to a new one
  bool nearer = false;      ///< a message between hosts has half the latency
  bool evened = false;      ///< the computing
};

Variation both_changes(const Variation& base, Variation both, const Variation& second) {
  const Condition& other = second.condition;
  if (other.exchange != base.condition.exchange) both.condition.exchange = other.exchange;
  if (other.placement != base.condition.placement) both.condition.placement = other.placement;
  if (second.names.arrival != base.names.arrival) both.condition.arrival = other.arrival;
  if (other.buffers != base.condition.buffers) both.condition.buffers = other.buffers;
  if (other.traffic != base.condition.traffic) both.condition.traffic = other.traffic;
  both.faster_links |= second.faster_links;
  both.more_nodes |= second.more_nodes;
  both.nearer |= second.nearer;
  both.evened |= second.evened;
  for (const auto& [name, field] : condition_fields) {
    if (second.names.*field == base.names.*field) continue;
    both.names.*field =
        (both.names.*field == base.names.*field ? "" : both.names.*field + "+") + second.names.*field;
  }
  return both;
}

std::vector<HostId> on_twice_the_hosts(std::vector<HostId> hosts, Id count) {
  std::vector<Rank> all(count);
  std::vector<Rank> seen(count);
  for (const HostId host : hosts) ++all[number_of(host)];
  for (HostId& host : hosts) {
    const Id old = number_of(host);
    host = HostId{2 * old + (2 * seen[old]++ >= all[old] ? 1 : 0)};
  }
  return hosts;
}

/// What a replay would measure with streams of large messages.
std::vector<HostRates> rates_of(const Cluster& cluster, const Parameters& parameters) {
  std::vector<double> ranks(cluster.hosts.size());
  for (const HostId host : cluster.host_of_process) ++ranks[number_of(host)];
  std::vector<HostRates> rates;
  for (const double count : ranks) {
    const double link =
        ranks.size() == 1 ? unknown : std::min(parameters.link_rate, count * parameters.off_node_rate);
    rates.push_back({count < 2 ? unknown : std::min(parameters.memory_rate, count * parameters.on_node_rate),
                     link, link, std::min(parameters.memory_rate, count * parameters.copy_rate)});
  }
  return rates;
}

class Simulator {
 public:
  Simulator(const Workload& workload, Design design, const Cluster& cluster, const Wiring& wiring,
            const ParameterSets& platform, double compute_ratio)
      : compute_ratio_(compute_ratio),
        trace_(workload.trace),
        side_by_side_(workload.mode == ReplayMode::trace),
        cluster_(cluster),
        wiring_(wiring),
        kinds_(kinds_of(trace_)),
        made_{std::move(design), result_for(trace_, workload.name)} {
    const Scenario first(trace_, kinds_, setting_of(made_.design.conditions[0]));
    const auto conditions = static_cast<double>(made_.design.conditions.size());
    platform_ = affordable(platform, conditions * first.least_work(platform.best.library));
    platform_.error = platform.error_on(cluster.hosts.size());

    Result& result = made_.result;
    result.source = workload.source;
    result.mode = name_in(mode_names, workload.mode);
    result.warnings = workload.warnings;
    std::ranges::copy(made_.design.warnings, std::back_inserter(result.warnings));
    result.explanation = made_.design.explanation;
    if (result.explanation) result.rates = cluster.rates;
    result.timed = ByModel{.error = platform_.error};
    result.complete = true;
    result.hosts = cluster.hosts;
    for (const HostId host : cluster.host_of_process) result.processes.push_back({host});
    if (trace_.timings.timeline) prepare_job();
  }

  Simulation run() {
    for (Id id = 0; id < made_.design.conditions.size(); ++id)
      add({made_.design.conditions[id], made_.design.names[id]});
    if (job_) add_whole_run();
    if (made_.result.explanation) {
      std::erase_if(experiments(), [&](const Experiment& each) { return job_ && !applies_to_job(each); });
      for (Experiment& experiment : experiments()) judge(experiment);
      try_other_clusters();
      if (job_) try_even_computing();
      try_two_changes();
    }
    add_cases();
    try_todays_library();
    if (!made_.result.explanation && has_rest_traffic(trace_)) add_rest();
    if (made_.result.explanation) made_.detail.ranking = outcomes_of(made_.result).changes;
    return std::move(made_);
  }

 private:
  std::vector<Experiment>& experiments() { return made_.result.explanation->experiments; }

  void prepare_job() {
    try {
      if (const auto obstacle = obstacle_to_modelling(trace_, made_.result.hosts.size(), prices()))
        throw Unplayable{obstacle_words(*obstacle)};
      job_.emplace(trace_, kinds_, platform_.best.library.collectives);
    } catch (const Unplayable& unplayable) {
      made_.result.whole_run = {.withheld = unplayable.reason};
    }
  }

  [[nodiscard]] Prices prices() const {
    const Parameters& best = platform_.best;
    return {best.call_time + best.off_node_latency + 2 * best.message_time,
            1 / std::min(best.link_rate, best.off_node_rate)};
  }

  void add_whole_run() {
    WholeRun& whole = made_.result.whole_run.emplace(
        WholeRun{{}, compute_ratio_, breakdown_of(trace_).value().run, job_->share_of_run()});
    for (Id id = 0; id < (made_.result.explanation ? 1 : variations_.size()); ++id) {
      const ConditionNames& names = variations_[id].names;
      if (names.arrival == variations_[0].names.arrival)
        whole.runs.push_back({names.exchange, names.placement, job_of(id).seconds, job_of(id).in_mpi});
    }
  }

  /// The timeline has its own arrivals. Messages that are written by hand change only with the cluster.
  [[nodiscard]] bool applies_to_job(const Experiment& experiment) const {
    return experiment.cause != "arrival" &&
           (!trace_.rest->stands_in || experiment.cause == "placement" || experiment.cause == "slow host");
  }

  const JobPrediction& job_of(Id id) {
    constexpr std::size_t own_experiments = 6;
    const Variation& variation = variations_[id];
    const Wiring larger = one_switch(2 * wiring_.hosts);
    const Setting setting = setting_of(variation, larger);
    const std::size_t runs =
        made_.result.explanation ? made_.design.placements.size() + own_experiments : variations_.size();
    if (!jobs_.contains(id))
      jobs_[id] = job_->predict(setting, platform_of(variation, setting), predictions_[id],
                                {compute_ratio_, variation.evened}, runs);
    return jobs_[id];
  }

  [[nodiscard]] ParameterSets platform_of(const Variation& variation, const Setting& setting) const {
    ParameterSets platform =
        setting.host_of_rank == cluster_.host_of_process ? platform_ : with_unknown_sockets(platform_);
    const auto change = [&](Parameters& parameters) {
      if (variation.faster_links) parameters.link_rate *= 2;
      if (variation.nearer) parameters.off_node_latency /= 2;
    };
    change(platform.best);
    std::ranges::for_each(platform.alternatives, change);
    return platform;
  }

  [[nodiscard]] Setting setting_of(const Condition& condition) const {
    return {made_.design.placements[condition.placement].host_of_rank,
            &wiring_,
            condition.exchange,
            condition.arrival,
            condition.buffers == BufferState::recorded,
            side_by_side_};
  }

  /// `larger` is the wiring of twice the hosts.
  [[nodiscard]] Setting setting_of(const Variation& variation, const Wiring& larger) const {
    Setting setting = setting_of(variation.condition);
    if (!variation.more_nodes) return setting;
    setting.host_of_rank = on_twice_the_hosts(setting.host_of_rank, wiring_.hosts);
    setting.wiring = &larger;
    return setting;
  }

  Id add(const Variation& variation) {
    const Condition& condition = variation.condition;
    const std::optional<Trace> part =
        condition.traffic == TrafficPart::whole
            ? std::nullopt
            : std::optional(with_part(trace_, condition.traffic, setting_of(condition).host_of_rank,
                                      made_.design.shortfalls));
    const Trace& trace = part ? *part : trace_;
    const Wiring larger = one_switch(2 * wiring_.hosts);
    const Setting setting = setting_of(variation, larger);
    const Prediction& prediction = predictions_.emplace_back(
        predict(Scenario(trace, kinds_, setting), platform_of(variation, setting), true));
    std::vector<RankFigures>& ranks = made_.detail.ranks.emplace_back();
    for (const Traffic& traffic : traffic_by_rank(trace, setting.host_of_rank)) {
      const std::size_t rank = ranks.size();
      ranks.push_back({made_.design.placements[condition.placement].process_of_rank[rank], traffic,
                       prediction.rank_times[rank], prediction.rank_waits[rank]});
    }
    const auto sockets = prediction.totals.begin() + std::ssize(platform_.alternatives) + 1;
    std::get<ByModel>(made_.result.timed)
        .totals.push_back({{prediction.totals.begin(), sockets}, {sockets, prediction.totals.end()}});
    made_.result.conditions.push_back(variation.names);
    variations_.push_back(variation);
    return static_cast<Id>(variations_.size() - 1);
  }

  void judge(Experiment& experiment) {
    const auto figure =
        variations_[experiment.condition].condition.is_part() ? &Prediction::transfers : &Prediction::totals;
    experiment.ratio = ratio_range(predictions_[experiment.condition].*figure,
                                   predictions_[experiment.against].*figure, platform_.error);
    // A replay distrusts a placement that lowers no load, since its gain would be noise. Here is none.
    experiment.plausible = job_ || !slows_the_job(experiment);
    if (job_ && !experiment.cause.empty())
      experiment.run_ratio =
          ratio_range(job_of(experiment.condition).runs, job_of(experiment.against).runs, platform_.error);
  }

  /// Ranks that move take the rest with them, which may lose more than the calls gain.
  [[nodiscard]] bool slows_the_job(const Experiment& experiment) const {
    const Variation& variation = variations_[experiment.condition];
    const Condition& base = variations_[0].condition;
    if (!has_rest_traffic(trace_) || experiment.ratio->value >= 1 ||
        (!variation.more_nodes && variation.condition.placement == base.placement))
      return false;
    const RestModel rest(trace_, platform_.best.library.collectives);
    const Wiring larger = one_switch(2 * wiring_.hosts);
    const Setting moved = setting_of(variation, larger);
    const std::vector<double> before = rest.totals(setting_of(base).host_of_rank, wiring_, platform_);
    const std::vector<double> after = rest.totals(moved.host_of_rank, *moved.wiring, platform_);
    for (std::size_t set = 0; set < after.size(); ++set) {
      const double gain = trace_.rest->stands_in ? 0
                                                 : of_set(predictions_[0].totals, set) -
                                                       of_set(predictions_[experiment.condition].totals, set);
      if (after[set] - before[set] > gain) return true;
    }
    return false;
  }

  void try_out(const Variation& variation, const std::string& cause, const std::string& change,
               const std::string& how) {
    Experiment experiment{add(variation), cause, change, how};
    judge(experiment);
    experiments().push_back(std::move(experiment));
  }

  void try_other_clusters() {
    if (wiring_.hosts > 1) {
      Variation faster = variations_[0];
      faster.faster_links = true;
      faster.names.traffic = "faster-links";
      try_out(faster, "links", "links twice as fast",
              "use a faster network, or a second adapter in each node");
    }
    if (wiring_.hosts > 1 && job_) {
      Variation nearer = variations_[0];
      nearer.nearer = true;
      nearer.names.traffic = "half-the-latency";
      try_out(nearer, "latency", "half the latency",
              "use a network of lower latency, or hosts under one switch");
    }
    if (!cluster_.fabric && trace_.ranks >= 2 * wiring_.hosts) {
      Variation larger = variations_[0];
      larger.more_nodes = true;
      larger.names.placement = "twice-the-nodes";
      try_out(larger, "nodes", "twice the nodes", "launch the same ranks on twice as many nodes");
    }
  }

  void try_even_computing() {
    Variation even = variations_[0];
    even.evened = true;
    even.condition.arrival = {};
    even.names.arrival = "even-computing";
    try_out(even, "computing", "computing spread evenly over the ranks",
            fmt::format("divide the work evenly; to see who is late, and where: a2av info {} --late",
                        shell_line(std::vector{made_.result.source.path})));
  }

  /// The largest saving together with the next two of other causes.
  void try_two_changes() {
    constexpr std::size_t most_causes = 3;
    const auto ratio_of = [](const Experiment& each) { return each.run_ratio.value_or(*each.ratio).value; };
    std::vector<Experiment> ranked = experiments();
    std::ranges::stable_sort(ranked, {}, ratio_of);
    std::vector<Experiment> best;
    for (const Experiment& each : ranked) {
      if (!each.cause.empty() && best.size() < most_causes &&
          std::ranges::count(best, each.cause, &Experiment::cause) == 0)
        best.push_back(each);
    }
    for (std::size_t second = 1; second < best.size() && ratio_of(best[0]) < 1 - least_saving; ++second) {
      try_out(
          both_changes(variations_[0], variations_[best[0].condition], variations_[best[second].condition]),
          std::string(two_changes), best[0].change + " + " + best[second].change, "make both changes");
    }
  }

  /// Only old libraries send empty messages.
  void try_todays_library() {
    constexpr double least_factor = 1.25;
    const Condition& first = variations_[0].condition;
    if (platform_.best.library.empty_messages == EmptyMessages::skipped || first.exchange != 0) return;
    ParameterSets today{"", platform_.best};
    today.set_algorithm(library_with(Algorithm::by_size));
    const double own = predictions_[0].totals[0];
    const double other = predict(Scenario(trace_, kinds_, setting_of(first)), today).totals[0];
    if (std::max(own, other) > least_factor * std::min(own, other) &&
        (!job_ || std::abs(own - other) > least_saving * job_of(0).seconds.value))
      made_.todays_total = other;
  }

  void add_rest() {
    const RestModel model(trace_, platform_.best.library.collectives);
    for (const Permutation& placement : made_.design.placements) {
      const std::vector<HostId>& hosts = placement.host_of_rank;
      made_.result.rest.push_back(
          model.result(placement.name, hosts, wiring_,
                       hosts == cluster_.host_of_process ? platform_ : with_unknown_sockets(platform_)));
    }
  }

  void add_cases() {
    Result& result = made_.result;
    for (Id kind = 0; kind < kinds_.size(); ++kind) {
      for (Id condition = 0; const Prediction& prediction : predictions_) {
        const auto range = [&](double CallTimes::*field) {
          std::vector<double> figures;
          for (const std::vector<CallTimes>& set : prediction.sets) figures.push_back(set[kind].*field);
          return range_of(figures, platform_.error);
        };
        const CallTimes& times = prediction.sets[0][kind];
        const bool simulated = prediction.simulated[kind];
        result.cases.push_back({kinds_[kind].pattern, kind_name(kinds_[kind]), kinds_[kind].calls.size(),
                                condition++, simulated ? 1U : 0U, 0, range(&CallTimes::time),
                                range(&CallTimes::transfer), times.wait, times.mean});
        made_.detail.samples.push_back(simulated ? Rounds{{times}} : Rounds());
      }
    }
    // Every call of a kind takes the same time here.
    for (const Total& total : totals_of(result)) result.spent.push_back({total.time, total.transfer.value});
  }

  double compute_ratio_;
  const Trace& trace_;
  bool side_by_side_;
  const Cluster& cluster_;
  const Wiring& wiring_;
  std::vector<CallKind> kinds_;
  Simulation made_;
  ParameterSets platform_;
  std::vector<Variation> variations_;
  std::vector<Prediction> predictions_;  ///< per variation
  std::optional<JobModel> job_;
  std::map<Id, JobPrediction> jobs_;  ///< by variation
};

}  // namespace

Simulation simulate(const Workload& workload, DesignOptions options, Cluster cluster, const Wiring& wiring,
                    const ParameterSets& platform, double compute_ratio) {
  const Timings& timings = workload.trace.timings;
  options.modelled = true;
  if (options.arrivals.empty() && !shared_cores(workload.trace) &&
      std::ranges::any_of(timings.calls, &CallTiming::arrivals))
    options.arrivals = {parse_arrival("recorded")};
  options.buffers = {timings.timestamps && !timings.page_faults.empty() ? BufferState::recorded
                                                                        : BufferState::rewritten};
  cluster.rates = rates_of(cluster, platform.best);
  cluster.has_open_mpi_algorithms = platform.best.library.algorithm <= Algorithm::by_size;
  cluster.memory = std::min(available_memory(), own_memory_limit());
  return Simulator(workload, design_for(options, workload, cluster), cluster, wiring, platform, compute_ratio)
      .run();
}

}  // namespace a2av::model
