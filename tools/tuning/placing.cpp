#include "tools/tuning/placing.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/placement/launcher_files.hpp"
#include "core/placement/launchers/host_list.hpp"
#include "core/result_format/result.hpp"
#include "tools/launch/command_line.hpp"

namespace a2av::tuning {
namespace {

struct PlacingWay {
  const char* variable;
  launch::Tool tool;
  std::string_view rivals;  ///< the launcher's options that say where ranks go
  const char* option = nullptr;
  const char* before_path = "";
};

constexpr std::string_view open_mpi_rivals = "map-by rank-by npernode N pernode";
constexpr std::string_view hydra_rivals = "f hostfile machinefile machine hosts ppn perhost grr rr";
constexpr auto placing_ways = std::to_array<PlacingWay>({
    {"MPICH_RANK_REORDER_FILE", launch::Tool::program, ""},
    // From 23.11, Slurm refuses --nodes beside an arbitrary distribution.
    {"SLURM_HOSTFILE", launch::Tool::srun, "N nodes m distribution ntasks-per-node w nodelist"},
    {"OMPI_MCA_rmaps_rank_file_path", launch::Tool::mpiexec, open_mpi_rivals},
    {rankfile_variable, launch::Tool::mpiexec, open_mpi_rivals, "--map-by", "rankfile:file="},
    {"HYDRA_HOST_FILE", launch::Tool::mpiexec, hydra_rivals},
    {machinefile_variable, launch::Tool::mpiexec, hydra_rivals, "-machinefile"},
});

const PlacingWay* way_in(const launch::Environment& variables) {
  const auto* way = std::ranges::find_if(
      placing_ways, [&](const PlacingWay& each) { return variables.contains(each.variable); });
  return way == placing_ways.end() ? nullptr : way;
}

/// An option's value may be the bare word after it, or for srun may follow its letter at once.
void drop_rivals(std::vector<launch::ToolOption>& options, const PlacingWay& way) {
  bool lacks_value = false;
  std::erase_if(options, [&](const launch::ToolOption& option) {
    if (option.flag.empty()) return std::exchange(lacks_value, false);
    const bool is_rival = option.is(way.rivals);
    lacks_value = is_rival && option.values.empty();
    return is_rival ||
           (way.tool == launch::Tool::srun && launch::ToolOption{option.flag.substr(0, 2)}.is(way.rivals));
  });
}

/// Open MPI 5 misreads a rankfile's path that has a dash or a colon. So it inherits the open file instead.
std::string rankfile_path(const std::string& path) {
  if (path.find_first_of("-:") == std::string::npos) return path;
  static int inherited = -1;
  if (inherited >= 0) close(inherited);
  inherited = open(path.c_str(), O_RDONLY);
  if (inherited < 0) fail("cannot read the placement {}", path);
  return fmt::format("/dev/fd/{}", inherited);
}

}  // namespace

std::vector<std::string> placing_command(const std::vector<std::string>& command,
                                         const launch::Environment& variables) {
  const PlacingWay* way = way_in(variables);
  if (way == nullptr || way->rivals.empty()) return command;
  std::vector<launch::CommandPart> parts = launch::split_command(command);
  const auto launcher = std::ranges::find(parts, way->tool, &launch::CommandPart::tool);
  if (launcher == parts.end() && way->option != nullptr)
    fail("{} needs mpirun or mpiexec in the command itself; in a script, give that {} {}{}", way->variable,
         way->option, way->before_path, variables.at(way->variable));
  if (launcher == parts.end()) return command;
  drop_rivals(launcher->options, *way);
  if (way->option != nullptr) {
    const std::string& path = variables.at(way->variable);
    const bool is_rankfile = way->variable == std::string_view(rankfile_variable);
    launcher->options.insert(launcher->options.begin(),
                             {way->option, {way->before_path + (is_rankfile ? rankfile_path(path) : path)}});
  }
  return launch::join_command(parts);
}

std::string misplacement(const launch::Environment& variables, const std::vector<std::string>& hosts,
                         std::span<const Process> processes) try {
  const PlacingWay* way = way_in(variables);
  if (way == nullptr) return {};
  std::vector<Node> nodes;
  for (const Rank ranks : ranks_by_host(hosts, processes)) nodes.push_back({hosts[nodes.size()], ranks});
  const std::string& path = variables.at(way->variable);
  const NamedPlacement wanted =
      parse_launcher_file(read_file(path), path, static_cast<Rank>(processes.size()), nodes);
  // A file that numbers its hosts says only which ranks share one.
  std::map<std::string, std::string> numbered;
  for (Rank rank = 0; rank < processes.size(); ++rank) {
    const std::string& found = hosts[number_of(processes[rank].host)];
    std::string name = wanted.names[number_of(wanted.hosts[rank])];
    if (name.starts_with('+')) name = numbered.try_emplace(name, found).first->second;
    if (host_key(name) != host_key(found))
      return fmt::format("rank {} ran on {}, and the placement puts it on {}", rank, printable(found),
                         printable(name));
  }
  return {};
} catch (const Error& error) {
  return error.what();
}

}  // namespace a2av::tuning
