#include <algorithm>

#include "core/placement/launcher_files.hpp"
#include "core/placement/loads.hpp"
#include "core/placement/policies/policies.hpp"
#include "core/trace/rest_patterns.hpp"
#include "tools/launch/command_line.hpp"
#include "tools/tuning/candidates.hpp"
#include "tools/tuning/placing.hpp"

namespace a2av::tuning {
namespace {

/// The file's format, and the variables that give it to the launcher.
std::pair<Launcher, std::vector<Assignment>> way_to_place(const std::string& mpi,
                                                          const std::vector<std::string>& launcher) {
  const std::vector<launch::CommandPart> parts = launch::split_command(launcher);
  if (mpi.find("CRAY MPICH") != std::string::npos)
    return {Launcher::cray, {{"MPICH_RANK_REORDER_FILE", ""}, {"MPICH_RANK_REORDER_METHOD", "3"}}};
  if (std::ranges::count(parts, launch::Tool::srun, &launch::CommandPart::tool) > 0)
    return {Launcher::slurm, {{"SLURM_HOSTFILE", ""}, {"SLURM_DISTRIBUTION", "arbitrary"}}};
  if (mpi.starts_with("Open MPI v4") || mpi.starts_with("Open MPI v3"))
    return {Launcher::openmpi, {{"OMPI_MCA_rmaps_rank_file_path", ""}}};
  if (mpi.starts_with("Open MPI")) return {Launcher::openmpi, {{rankfile_variable, ""}}};
  // Hydra reads a host per rank, as Slurm does. Intel's does so only from -machinefile.
  return {Launcher::slurm, {{mpi.starts_with("Intel") ? machinefile_variable : "HYDRA_HOST_FILE", ""}}};
}

}  // namespace

std::optional<Candidate> placement_candidate(const Trace& trace, const Result& launched,
                                             const std::vector<std::string>& launcher, Rank cpus_per_rank) {
  if (launched.ranks != trace.ranks || launched.hosts.size() == 1 || launched.hosts.size() == launched.ranks)
    return std::nullopt;
  const bool with_rest = has_rest_traffic(trace);
  const Trace together = with_rest ? all_traffic(trace) : Trace();
  const Trace& traffic = with_rest ? together : trace;
  PlacementProblem problem{traffic, {}, {}};
  for (const std::string& host : launched.hosts) problem.nodes.push_back({checked_host_name(host)});
  for (const Process& process : launched.processes) {
    problem.launched.push_back(process.host);
    ++problem.nodes[number_of(process.host)].slots;
  }
  const std::vector<std::string> usable = usable_policies(problem);
  const Placement placement =
      place(std::ranges::count(usable, "optimised") > 0 ? "optimised" : "balanced", problem);
  if (!lowers_a_load(loads_of(traffic, placement.hosts, nullptr),
                     loads_of(traffic, problem.launched, nullptr)))
    return std::nullopt;
  auto [format, assignments] = way_to_place(launched.mpi, launcher);
  std::string comment = fmt::format(
      "Ranks that exchange most share a node. {}\n"
      "The file is for the hosts that were tuned on; `a2av place` writes it for others.",
      with_rest ? "That weighs all of the application's messages."
                : "The application's other messages may lose by that.");
  if (assignments[0].name.starts_with("A2AV_"))
    comment += "\nOnly `a2av run` applies it, since this launcher takes it as an option.";
  if (format == Launcher::openmpi)
    comment +=
        fmt::format("\nEach rank is bound to {} of the cores; --cpus-per-rank changes that.", cpus_per_rank);
  Candidate candidate{"placement", "placement", std::move(assignments), comment};
  candidate.file = launcher_file(format, placement, problem.nodes, cpus_per_rank);
  return candidate;
}

}  // namespace a2av::tuning
