#include "analysis/experiments/explain.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "analysis/experiments/evened.hpp"
#include "analysis/hosts/rates.hpp"
#include "analysis/profile/cost.hpp"
#include "core/base/units.hpp"
#include "core/trace/overlap.hpp"
#include "core/trace/provenance.hpp"
#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

double limit_of(const Trace& trace, std::span<const HostId> host_of_rank, std::span<const HostRates> rates) {
  const auto weights = weights_of(trace);
  std::vector<double> seconds(trace.groups.size());
  for (Id id = 0; id < trace.patterns.size(); ++id) {
    std::map<std::pair<Id, int>, double> busy;
    for (const auto& [src, dst, count] : host_cells(trace, trace.patterns[id], host_of_rank)) {
      const auto bytes = static_cast<double>(count);
      busy[{src, src == dst ? 0 : 1}] += bytes / (src == dst ? rates[src].on_node : rates[src].sent);
      if (src != dst) busy[{dst, 2}] += bytes / rates[dst].received;
    }
    const Group& ranks = trace.group_of(trace.patterns[id]);
    for (const auto& [src, dst, count] : trace.patterns[id].cells) {
      const Id host = number_of(host_of_rank[ranks[src]]);
      if (src == dst) busy[{host, 0}] += static_cast<double>(count) / rates[host].to_self;
    }
    double longest = 0;
    for (const auto& [resource, time] : busy) longest = std::fmax(longest, time);
    seconds[trace.patterns[id].group] += static_cast<double>(weights[id]) * longest;
  }
  return largest_rank_total(trace.groups, seconds);
}

std::string buffer_advice(BufferState state) {
  return state == BufferState::reused ? ""
         : state == BufferState::rewritten
             ? "allocate the receive buffer once, and pack just before the call, while the data is in the "
               "caches"
             : fmt::format("no setting gives it; a replay shows it with --buffers {}",
                           name_in(buffer_names, state));
}

class Experiments {
 public:
  Experiments(Design& design, const DesignOptions& options, const Workload& workload, const Cluster& cluster)
      : design_(design),
        options_(options),
        path_(workload.source.path),
        trace_(workload.trace),
        cluster_(cluster),
        base_{options.exchanges[0], 0, options.arrivals[0].arrival, options.buffers[0]} {}

  void run() {
    design_.explanation = {{}, limit_of(trace_, design_.placements[0].host_of_rank, cluster_.rates)};
    design_.add(base_, options_.arrivals[0].name);
    if (!trace_.layouts.datatypes.empty() && !options_.modelled) {
      contiguous_ = try_one(&Condition::traffic, TrafficPart::contiguous, "datatypes", "contiguous messages",
                            "keep each peer's data together in memory, so that MPI need not pack it")
                        .condition;
    }
    try_hosts();
    if (has_imbalance(trace_)) {
      try_one(&Condition::traffic, TrafficPart::balanced, "imbalance", "ranks balanced",
              "divide the data evenly in the application; to see where it is uneven: " +
                  command("info", "--top 20"))
          .against = contiguous_;
    }
    try_placements();
    try_arrivals();
    const bool faults =
        base_.buffers == BufferState::recorded && maps_buffers_anew(trace_, page_faults_of(trace_));
    std::vector states{BufferState::rewritten, BufferState::reused};
    if (options_.modelled) states.resize(faults ? 1 : 0);
    for (const BufferState state : others(options_.buffers, states))
      try_one(&Condition::buffers, state, "buffers", fmt::format("buffers {}", name_in(buffer_names, state)),
              faults && state != BufferState::reused
                  ? "the allocator's settings can stop the page faults: " + tune_command()
                  : buffer_advice(state));
    try_exchanges();
    if (const Bytes off_node = design_.placements[0].loads.off_node;
        off_node > 0 && off_node < total_bytes(trace_)) {
      try_one(&Condition::traffic, TrafficPart::on_node, "", "only on-node bytes", "");
      try_one(&Condition::traffic, TrafficPart::off_node, "", "only off-node bytes", "");
    }
    try_one(&Condition::traffic, TrafficPart::empty, "", "empty messages alone", "");
    for (const Experiment& experiment : design_.explanation->experiments)
      design_.conditions[experiment.condition].against = experiment.against;
  }

 private:
  template <class T>
  Experiment& try_one(T Condition::*field, T value, std::string cause, std::string change, std::string how) {
    Condition condition = base_;
    condition.*field = value;
    return add_experiment(design_.add(condition, options_.arrivals[0].name), std::move(cause),
                          std::move(change), std::move(how));
  }

  Experiment& add_experiment(Id condition, std::string cause, std::string change, std::string how) {
    return design_.explanation->experiments.emplace_back(
        Experiment{condition, std::move(cause), std::move(change), std::move(how)});
  }

  template <class T>
  static std::vector<T> others(const std::vector<T>& given, std::vector<T> usual) {
    if (given.size() > 1) usual = given;
    std::erase(usual, given[0]);
    return usual;
  }

  [[nodiscard]] std::string command(const char* name, const std::string& flags) const {
    return fmt::format("a2av {} {} {}", name, shell_line(std::vector{path_}), flags);
  }

  [[nodiscard]] std::string tune_command() const {
    return command("tune", fmt::format("-o settings -- mpirun -np {}", trace_.ranks));
  }

  void try_hosts() {
    std::vector<Rank> ranks(cluster_.hosts.size());
    for (const HostId host : cluster_.host_of_process) ++ranks[number_of(host)];
    design_.shortfalls = shortfalls(cluster_.rates, ranks);
    std::vector<std::string> slow;
    for (Id host = 0; host < ranks.size(); ++host) {
      if (std::min(design_.shortfalls[host].sent, design_.shortfalls[host].received) < 1)
        slow.push_back(cluster_.hosts[host]);
    }
    has_slow_hosts_ = !slow.empty();
    if (slow.empty()) return;
    try_one(&Condition::traffic, TrafficPart::even_links, "slow host",
            fmt::format("{} at the usual rate (emulated)",
                        slow.size() == 1 ? slow[0] : count_of(slow.size(), "link")),
            "have the link checked, and until then: sbatch " +
                shell_line(std::vector{"--exclude=" + join(slow, ",")}))
        .against = contiguous_;
  }

  void try_placements() {
    const std::vector<Permutation>& all = design_.placements;
    // With one rank on each host, only a fabric or a slow link can tell placements apart.
    if (cluster_.hosts.size() == trace_.ranks && !options_.fabric && !has_slow_hosts_) return;
    for (Id id = 1; id < all.size(); ++id) {
      // Policies that come to the same are measured once.
      if (std::ranges::find(all, all[id].process_of_rank, &Permutation::process_of_rank) != all.begin() + id)
        continue;
      std::vector<std::string> names;
      for (const Permutation& other : all) {
        if (other.process_of_rank == all[id].process_of_rank) names.push_back(other.name);
      }
      std::vector<std::string> flags{"--policy", all[id].name, "--hosts", "HOSTFILE"};
      if (options_.fabric) flags.insert(flags.end(), {"--fabric", options_.fabric->fabric});
      if (options_.fabric && options_.fabric->name_map)
        flags.insert(flags.end(), {"--name-map", *options_.fabric->name_map});
      if (options_.seed != 1) flags.insert(flags.end(), {"--seed", std::to_string(options_.seed)});
      try_one(&Condition::placement, id, "placement", join(names, " = "),
              command("place", shell_line(flags) + " -o rankfile") +
                  (options_.fabric ? "" : ", or let this choose: " + tune_command()))
          .plausible = lowers_a_load(all[id].loads, all[0].loads);
    }
  }

  void try_arrivals() {
    std::vector usual{parse_arrival("together")};
    if (std::ranges::any_of(trace_.timings.calls, &CallTiming::arrivals) && !shared_cores(trace_))
      usual.push_back(parse_arrival("recorded"));
    for (const NamedArrival& arrival : others(options_.arrivals, usual)) {
      Condition condition = base_;
      condition.arrival = arrival.arrival;
      add_experiment(design_.add(condition, arrival.name), "arrival", "arrivals " + arrival.name,
                     "even out the work before the call" +
                         (trace_.timed() ? "; to see who is late: " + command("info", "--late") : ""));
    }
  }

  /// At worst, on a host, for forwarding the messages of others.
  [[nodiscard]] double forwarded_bytes() const {
    Bytes most = 0;
    for (const Pattern& pattern : trace_.patterns) most = std::max(most, pattern.cells.bytes());
    return 2.0 * static_cast<double>(most) * std::bit_width(trace_.ranks) /
           static_cast<double>(cluster_.hosts.size());
  }

  /// Calls that overlap keep their form. Open MPI's algorithms are those of the blocking MPI_Alltoallv; they
  /// are one routine for calls in place, and decline intercommunicators.
  [[nodiscard]] std::set<exchange::Method> methods_that_change_nothing() const {
    using enum exchange::Method;
    std::set same{nonblocking, direct, neighborhood, forwarding, open_mpi};
    const std::vector<Id> epochs = epochs_of(trace_);
    const std::vector<Overlap> overlaps = overlaps_of(trace_, epochs);
    for (Id id = 0; id < trace_.calls.size(); ++id) {
      if (overlaps[epochs[id]] != Overlap::none) continue;
      const Call& call = trace_.calls[id];
      const bool alltoallv = call.form.collective == Collective::alltoallv && !call.form.neighbor;
      for (const exchange::Method method : {direct, neighborhood, forwarding}) same.erase(method);
      if (!alltoallv || call.form.mode != Mode::nonblocking) same.erase(nonblocking);
      if (alltoallv && call.form.mode == Mode::blocking && !call.form.in_place &&
          trace_.communicators[call.communicator].first_side == 0 && cluster_.has_open_mpi_algorithms)
        same.erase(open_mpi);
    }
    return same;
  }

  void try_exchanges() {
    const std::set<exchange::Method> same = methods_that_change_nothing();
    const Rank partners = most_partners(trace_);
    std::vector<Id> usual;
    for (const exchange::Listing& row : exchange::catalogue()) {
      if (same.contains(row.method) || (row.window > 0 && row.window >= partners)) continue;
      if (options_.modelled && row.method == exchange::Method::neighborhood)
        continue;  // there it is `sparse`
      if (row.needs_nodes && cluster_.hosts.size() == 1) continue;
      if (row.method == exchange::Method::forwarding && options_.exchanges.size() == 1 &&
          forwarded_bytes() > cluster_.memory / 2) {
        design_.warnings.push_back(
            fmt::format("the exchange {} is not tried, because it might not fit in memory", row.name));
        continue;
      }
      usual.push_back(static_cast<Id>(&row - exchange::catalogue().data()));
    }
    for (const Id id : others(options_.exchanges, usual)) {
      const exchange::Listing& row = exchange::catalogue()[id];
      try_one(&Condition::exchange, id, "exchange", std::string(row.name),
              row.method == exchange::Method::open_mpi
                  ? open_mpi_flags(row) + ", or let this choose: " + tune_command()
              : row.can_be_preloaded() && replaceable_calls(trace_) > 0
                  ? fmt::format("liba2av_exchange.so gives it to the application, with A2AV_EXCHANGE={}: {}",
                                row.name, tune_command())
                  : fmt::format("only a rewrite of the application's calls gives it: {}", row.description));
    }
  }

  Design& design_;
  const DesignOptions& options_;
  const std::string& path_;
  const Trace& trace_;
  const Cluster& cluster_;
  Condition base_;
  Id contiguous_ = 0;
  bool has_slow_hosts_ = false;
};

}  // namespace

void add_experiments(Design& design, const DesignOptions& options, const Workload& workload,
                     const Cluster& cluster) {
  Experiments(design, options, workload, cluster).run();
}

}  // namespace a2av
