#include "analysis/experiments/design.hpp"

#include <algorithm>

#include "analysis/experiments/explain.hpp"
#include "core/placement/policies/policies.hpp"
#include "core/trace/provenance.hpp"

namespace a2av {
namespace {

void check_conditions(const Trace& trace, const DesignOptions& options) {
  const bool has_arrivals = std::ranges::any_of(trace.timings.calls, &CallTiming::arrivals);
  const char* lacks =
      trace.patterns[0].origin ? "a rescaled or derived trace has none" : "this trace has none";
  for (const auto& [name, arrival] : options.arrivals) {
    if (arrival.kind == Arrival::Kind::recorded && !has_arrivals)
      fail_usage("--arrival recorded needs arrival times, and {}", lacks);
    if (arrival.rank >= trace.ranks)
      fail_usage("--arrival {}: the ranks go from 0 to {}", name, trace.ranks - 1);
  }
  if (std::ranges::count(options.buffers, BufferState::recorded) > 0 && !trace.timings.timestamps) {
    fail_usage("--buffers recorded needs the timestamps of a capture, and {}", lacks);
  }
}

void fill_in_defaults(DesignOptions& options, const Workload& workload) {
  const Timings& timings = workload.trace.timings;
  const bool buffers = (workload.mode == ReplayMode::trace || options.explain) && timings.timestamps;
  const bool arrival =
      !shared_cores(workload.trace) &&
      (options.explain ? std::ranges::any_of(timings.calls, &CallTiming::arrivals) : buffers);
  if (options.arrivals.empty()) options.arrivals = {parse_arrival(arrival ? "recorded" : "together")};
  if (options.buffers.empty()) options.buffers = {buffers ? BufferState::recorded : BufferState::rewritten};
}

std::vector<std::string> placement_names(const DesignOptions& options, const PlacementProblem& problem) {
  std::vector<std::string> names = options.placements;
  if (!options.explain || names.size() > 1 || problem.nodes.size() == 1) return names;
  for (const std::string& policy : usable_policies(problem)) {
    if (policy != names[0]) names.push_back(policy);
  }
  return names;
}

void add_placements(Design& design, const DesignOptions& options, const Trace& trace,
                    const Cluster& cluster) {
  auto network = cluster.fabric ? std::optional(Network(*cluster.fabric, cluster.hosts)) : std::nullopt;
  PlacementProblem problem{trace, {}, cluster.host_of_process, network ? &*network : nullptr, options.seed};
  if (network) problem.warnings = network->warnings();
  for (const std::string& host : cluster.hosts) problem.nodes.push_back({host});
  for (const HostId host : cluster.host_of_process) ++problem.nodes[number_of(host)].slots;
  for (const std::string& name : placement_names(options, problem)) {
    const Placement placement = place(existing_placement(name), problem);
    Permutation& permutation = design.placements.emplace_back(
        Permutation{name, placement.hosts, processes_for(placement, cluster.host_of_process), {}});
    if (network || options.explain) permutation.loads = loads_of(trace, placement.hosts, problem.network);
    if (network) design.links.push_back({name, link_loads(*network, permutation.loads)});
  }
  design.warnings = problem.warnings;
}

}  // namespace

bool DesignOptions::asks_for(exchange::Method method) const {
  return std::ranges::any_of(exchanges, [&](Id id) { return exchange::catalogue()[id].method == method; });
}

Id Design::add(Condition condition, const std::string& arrival_name) {
  const auto id = static_cast<Id>(conditions.size());
  const auto same = std::ranges::find_if(planned, [&](Id other) {
    return conditions[other].placement == condition.placement &&
           conditions[other].traffic == condition.traffic;
  });
  condition.plan = static_cast<Id>(same - planned.begin());
  if (same == planned.end()) planned.push_back(id);
  conditions.push_back(condition);
  names.push_back({std::string(exchange::catalogue()[condition.exchange].name),
                   placements[condition.placement].name, arrival_name,
                   std::string(name_in(buffer_names, condition.buffers)),
                   std::string(name_in(traffic_names, condition.traffic))});
  return id;
}

Design design_for(DesignOptions options, const Workload& workload, const Cluster& cluster) {
  check_conditions(workload.trace, options);
  fill_in_defaults(options, workload);
  Design design;
  add_placements(design, options, workload.trace, cluster);
  const bool on_device = memory_of(workload.trace) != MemoryKind::host;
  if (on_device && std::ranges::count(options.buffers, BufferState::cold) > 0)
    design.warnings.emplace_back("--buffers cold sweeps the host's caches, and not the GPU's");
  if (!options.modelled && !on_device && std::ranges::count(options.buffers, BufferState::recorded) > 0 &&
      workload.trace.timings.states.empty()) {
    design.warnings.emplace_back(
        "the trace does not say where its buffers were, so they are replayed warm, and the times may be "
        "shorter than the application's. A new capture records that");
  }
  if (shared_cores(workload.trace) && std::ranges::any_of(options.arrivals, [](const NamedArrival& each) {
        return each.arrival.kind == Arrival::Kind::recorded;
      }))
    design.warnings.emplace_back(
        "the capture's ranks shared cores, so its arrivals are mostly the scheduler's");
  if (options.explain) {
    add_experiments(design, options, workload, cluster);
    return design;
  }
  for (const BufferState buffers : options.buffers) {
    for (const auto& [name, arrival] : options.arrivals) {
      for (Id placement = 0; placement < design.placements.size(); ++placement) {
        for (const Id exchange : options.exchanges) design.add({exchange, placement, arrival, buffers}, name);
      }
    }
  }
  return design;
}

}  // namespace a2av
