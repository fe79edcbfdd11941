#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/progress.hpp"
#include "core/base/units.hpp"
#include "core/placement/fabric/flags.hpp"
#include "core/placement/launcher_files.hpp"
#include "core/placement/launchers/host_list.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/import/formats.hpp"
#include "core/trace/traffic.hpp"
#include "model/predict/placements.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/modelling.hpp"
#include "tools/cli/proposal_text.hpp"

namespace a2av::cli {
namespace {

Usage place_usage() {
  return {
      "a2av place TRACE [options]",
      "Writes a file that makes a launcher place the ranks by a policy. The policies' predicted times and\n"
      "the launch line go to standard error. The nodes are --hosts, or else the fabric's, or else the "
      "trace's.\n\nPolicies:" +
          policies_text(),
      "a2av place wrf.a2av --hosts 'node[01-04]:40' --policy optimised -o wrf.rankfile",
      {{"policy", "NAME", "a policy or a file (default: optimised)"},
       {"hosts", "FILE-or-LIST", "a hostfile, or a list such as n[01-04]:40,big:64"},
       {"nodes", "N", "use N nodes (default: all of --hosts, or as many as are needed)"},
       {"ranks-per-node", "N", "the slots of a node that does not give its own"},
       {"cpus-per-rank", "N",
        "give each rank N cores, for its threads; the slots of --hosts are then cores, unless "
        "--ranks-per-node is given (default: 1)"},
       platform_flag(),
       fabric_flag(),
       name_map_flag(),
       {"format", "NAME", "openmpi (default), slurm or cray"},
       {"seed", "N", "for random and optimised (default: 1)"},
       {"output,o", "FILE", "where to write (default: standard output)"},
       force_flag(),
       {"json", "", "print the loads and the placement as JSON; the file is written only with -o"}}};
}

std::vector<Node> recorded_nodes(const Trace& trace) {
  if (!has_nodes(trace)) fail_usage("the trace names no hosts; give --hosts, --nodes or --ranks-per-node");
  std::vector<Node> nodes;
  for (const std::string& host : trace.hosts) nodes.push_back({checked_host_name(host)});
  for (const Process& process : trace.processes) ++nodes[number_of(process.host)].slots;
  std::erase_if(nodes, [](const Node& node) { return node.slots == 0; });
  return nodes;
}

/// `named` is set to whether the names are a real cluster's.
std::vector<Node> nodes_for(const Arguments& arguments, const Trace& trace,
                            const std::optional<Fabric>& fabric, bool& named) {
  const auto count = arguments.get("nodes", parse_rank_count);
  auto slots = arguments.get("ranks-per-node", parse_rank_count);
  const auto share = [&](Rank parts) { return (trace.ranks + parts - 1) / parts; };
  if (count > max_hosts) fail_usage("--nodes: the limit is {}", format_count(max_hosts));
  if (count && !slots) slots = share(*count);
  named = true;
  std::vector<Node> nodes;
  if (arguments.has("hosts")) {
    const Rank cpus = arguments.get("cpus-per-rank", parse_rank_count).value_or(1);
    nodes = read_nodes(arguments.required("hosts"), arguments.has("ranks-per-node") ? slots : std::nullopt,
                       slots ? std::optional(checked_rank_count(std::uint64_t{*slots} * cpus)) : slots);
    for (Node& node : nodes) node.slots /= arguments.has("ranks-per-node") ? 1 : cpus;
    if (cpus > 1) std::erase_if(nodes, [](const Node& node) { return node.slots == 0; });
  } else if (!slots) {
    return recorded_nodes(trace);
  } else if (fabric && !fabric->anonymous) {
    for (const std::string& host : required_host_names(*fabric)) nodes.push_back({host, *slots});
    nodes.resize(std::min<std::size_t>(nodes.size(), count.value_or(share(*slots))));
    for (const Node& node : nodes) checked_host_name(node.name);
  } else {
    named = false;
    for (Rank node = 0; node < count.value_or(share(*slots)); ++node)
      nodes.push_back({fmt::format("node{}", node), *slots});
  }
  if (count > nodes.size())
    fail("--nodes is {}, but only {} known", *count,
         count_of(nodes.size(), "host") + (nodes.size() == 1 ? " is" : " are"));
  nodes.resize(count.value_or(nodes.size()));
  return nodes;
}

int run_place(const Arguments& arguments) {
  const std::string policy = arguments.get("policy", existing_placement).value_or("optimised");
  const Launcher launcher = arguments.get("format", one_of(launcher_names)).value_or(Launcher::openmpi);
  const std::uint64_t seed = arguments.get("seed", parse_count).value_or(1);
  const Rank cpus_per_rank = arguments.get("cpus-per-rank", parse_rank_count).value_or(1);
  const std::string& path = arguments.only_operand("a trace");
  const std::string output = checked_output(arguments, "-");
  const auto source = fabric_source(arguments);
  const auto fabric = source ? std::optional(source->read()) : std::nullopt;
  std::optional<Activity> activity("placing the ranks");
  const Trace trace = read_trace(path);

  bool named = false;
  std::vector<Node> nodes = nodes_for(arguments, trace, fabric, named);
  if (slot_count(nodes) < trace.ranks)
    fail("the trace has {}, and the nodes have only {}", count_of(trace.ranks, "rank"),
         count_of(slot_count(nodes), "slot"));
  nodes = usable_nodes(launcher, std::move(nodes), trace.ranks);
  auto network = fabric ? std::optional(Network(*fabric, node_names(nodes))) : std::nullopt;
  PlacementProblem problem{trace, nodes, packed_hosts(nodes, trace.ranks), network ? &*network : nullptr,
                           seed};
  Proposal proposal = propose(problem, policy);
  if (!network || (network->warnings().empty() && nodes.size() <= model::max_fabric_hosts)) {
    model::ParameterSets platform = chosen_platform(arguments, trace).platform;
    const model::Wiring wiring = wiring_for(arguments, fabric, node_names(nodes), platform);
    model::add_times(proposal, trace, wiring, platform);
  }
  activity.reset();

  if (output != "-" || !arguments.has("json"))
    write_file(output, launcher_file(launcher, proposal.predictions[proposal.chosen].placement, nodes,
                                     cpus_per_rank));
  if (arguments.has("json")) {
    write_file("-", proposal_json(proposal));
    return 0;
  }
  const std::string file = output == "-" ? "FILE" : output;
  // Permuting cannot change how many ranks a node has.
  std::vector<HostId> hosts = proposal.predictions[proposal.chosen].placement.hosts;
  std::ranges::sort(hosts);
  const std::string check =
      hosts == problem.launched
          ? shell_line(std::vector<std::string>{"mpirun", "-np", std::to_string(trace.ranks), "a2av-replay",
                                                path, "--placement", "launched," + file})
          : "launch a2av-replay with the file and without it, and compare the results";
  const std::string advice = fmt::format(
      "{}\nLaunch with:\n{}\nThese are predictions. Only a replay "
      "confirms them:\n  {}\n",
      proposal_text(proposal), launch_lines(launcher, file, trace.ranks, nodes, cpus_per_rank), check);
  std::fputs(advice.c_str(), stderr);
  for (const std::string& warning : proposal.warnings) warn(warning);
  if (!named && launcher != Launcher::cray)
    note("node0, node1, ... are made-up names; give the real ones with --hosts");
  return 0;
}

}  // namespace

const Command place_command{"place", "choose a placement, and write it for mpirun or srun", place_usage,
                            run_place};

}  // namespace a2av::cli
