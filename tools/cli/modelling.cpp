#include "tools/cli/modelling.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/placement/fabric/flags.hpp"
#include "core/placement/placement.hpp"
#include "core/trace/traffic.hpp"
#include "model/fit/calibration.hpp"
#include "model/fit/checks.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/simgrid_file.hpp"

namespace a2av::cli {
namespace {

using model::Parameters;

/// A switch and its cable.
constexpr double usual_link_latency = 0.2e-6;

/// The first hosts that hold all ranks. `all` has slots where they are known, and may be empty.
std::vector<Node> choose_nodes(const Arguments& arguments, std::vector<Node> all, Rank usual_slots,
                               Rank ranks) {
  auto slots = arguments.get("ranks-per-node", parse_rank_count);
  if (!slots && usual_slots > 0 && (all.empty() || all[0].slots == 0)) slots = usual_slots;
  for (Node& node : all) node.slots = slots.value_or(node.slots);
  if (arguments.has("hosts"))
    all = read_nodes(arguments.required("hosts"), arguments.get("ranks-per-node", parse_rank_count), slots);
  if (all.empty() ? !slots : all[0].slots == 0)
    fail_usage("the trace names no hosts, so --ranks-per-node is required");
  for (Rank placed = all.empty() ? 0 : ranks; placed < ranks; placed += *slots)
    all.push_back({fmt::format("node{}", all.size()), *slots});
  if (slot_count(all) < ranks) {
    fail("the trace has {}, and the fabric has only {} on {}", count_of(ranks, "rank"),
         count_of(slot_count(all), "slot"), count_of(all.size(), "host"));
  }
  const Id used = number_of(packed_hosts(all, ranks).back()) + 1;
  if (arguments.has("hosts") && used < all.size())
    warn(
        fmt::format("the ranks fill the first {} of the {} hosts, and every placement keeps to those; give "
                    "fewer slots to use more",
                    used, all.size()));
  all.resize(used);
  return all;
}

/// `offered` are a fabric's hosts.
Cluster cluster_of(const Arguments& arguments, const Trace& trace, Rank ranks,
                   const std::vector<Node>& offered, Rank platforms_slots) {
  std::vector<Rank> on_host(trace.hosts.size() + 1);
  for (const HostId host : recorded_hosts(trace)) ++on_host[number_of(host)];
  if (!has_nodes(trace) || ranks != trace.ranks || arguments.has("ranks-per-node") || platforms_slots > 0 ||
      arguments.has("hosts") || (!offered.empty() && offered[0].slots > 0)) {
    const std::vector<Node> nodes = choose_nodes(
        arguments, offered, platforms_slots > 0 ? platforms_slots : std::ranges::max(on_host), ranks);
    return {node_names(nodes), packed_hosts(nodes, ranks)};
  }
  Cluster cluster{trace.hosts, recorded_hosts(trace)};
  const std::vector<std::string> names = node_names(offered);
  if (offered.empty() || std::ranges::all_of(trace.hosts, [&](const std::string& host) {
        return std::ranges::count(names, host) > 0;
      }))
    return cluster;
  if (names.size() < trace.hosts.size())
    fail("the trace has {}, and the fabric only {}; give --ranks-per-node",
         count_of(trace.hosts.size(), "host"), names.size());
  std::copy_n(names.begin(), cluster.hosts.size(), cluster.hosts.begin());
  return cluster;
}

}  // namespace

Flag platform_flag() {
  return {"platform", "FILE-or-NAME",
          "from `a2av calibrate`, or archer2, dane or niagara (default: a fit to the trace's own times, or "
          "else a cluster on 100 Gbit/s)"};
}

model::ParameterSets named_platform(const std::string& name) {
  const std::string shipped =
      installed_path(fmt::format("share/a2av/machines/{}.yaml", lowercase(file_name(name))));
  return model::read_platform(
      !is_regular_file(name) && name == file_name(name) && is_regular_file(shipped) ? shipped : name);
}

ChosenPlatform chosen_platform(const Arguments& arguments, const Trace& trace) {
  const auto file = arguments.text("platform");
  ChosenPlatform chosen{file ? named_platform(*file) : model::usual_platform()};
  const auto library =
      trace.provenance.contains("mpi") ? model::library_named({trace.provenance.at("mpi")}) : std::nullopt;
  if (!file && library) chosen.platform.set_algorithm(*library);
  const auto without_fit = [&](const std::string& reason) {
    if (!file)
      chosen.caveat = fmt::format(
          "the trace {}, so the parameters are the defaults, for a cluster on 100 Gbit/s InfiniBand, and not "
          "those of your machine. `a2av calibrate` finds those, for --platform",
          reason);
    return chosen;
  };
  if (trace.rest && trace.rest->stands_in) return without_fit("has no all-to-all calls to fit the model to");
  if (const std::string obstacle = model::obstacle_to_fit(trace); !obstacle.empty())
    return without_fit(obstacle);

  const model::FitSources sources = model::sources_from(trace);
  const auto& inputs = sources.inputs;
  if (!has_times_to_fit(*inputs[0])) return without_fit("has no times to fit");
  if (!file && fitted_work(*inputs[0]) <= model::max_fitted_work) {
    chosen.platform = model::calibrate(sources).platform;
    chosen.platform.name = "parameters fitted to the trace's own times";
    chosen.fitted = true;
  } else {
    without_fit("has calls that are too large to fit");
  }
  inputs[0]->library.reset();
  chosen.own_run = set_beside(*inputs[0], chosen.platform.best);
  return chosen;
}

model::Wiring wiring_for(const Arguments& arguments, const std::optional<Fabric>& fabric,
                         const std::vector<std::string>& hosts, model::ParameterSets& platform) {
  const auto rate = arguments.get("link-rate", parse_rate);
  if (rate || (fabric && fabric->rates_known))
    platform.set(&Parameters::link_rate, rate ? *rate : model::host_link_rate(*fabric));
  const double latency = arguments.get("latency", parse_time).value_or(fabric ? fabric->latency : unknown);
  if (!std::isnan(latency)) platform.set(&Parameters::off_node_latency, 2 * latency);
  return fabric ? model::wiring_of(*fabric, hosts, std::isnan(latency) ? usual_link_latency : latency)
                : model::one_switch(static_cast<Id>(hosts.size()));
}

SimulatedCluster simulated_cluster(const Arguments& arguments, const Trace& trace, Rank ranks,
                                   model::ParameterSets& platform) {
  const auto source = fabric_source(arguments);
  // A fabric's own links take the place of what other machines lose on theirs. The range still allows for
  // that.
  if (source) platform.best.further_link_loss = 0;
  if (source && model::is_simgrid_file(source->fabric)) {
    for (const char* flag : {"link-rate", "latency", "name-map"}) {
      if (arguments.has(flag))
        fail_usage("--{} does not apply to a SimGrid platform, which has its own", flag);
    }
    const Cluster cluster =
        cluster_of(arguments, trace, ranks, model::simgrid_hosts(source->fabric), platform.ranks_per_node);
    return {cluster, model::simgrid_wiring(source->fabric, cluster.hosts, platform)};
  }
  const auto fabric = source ? std::optional(source->read()) : std::nullopt;
  std::vector<Node> offered;
  for (const std::string& host : fabric ? required_host_names(*fabric) : std::vector<std::string>())
    offered.push_back({host});
  Cluster cluster = cluster_of(arguments, trace, ranks, offered, platform.ranks_per_node);
  cluster.fabric = fabric;
  return {cluster, wiring_for(arguments, fabric, cluster.hosts, platform)};
}

}  // namespace a2av::cli
