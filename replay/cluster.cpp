#include "replay/cluster.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <unordered_map>

#include "base/files.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "replay/world.hpp"

namespace a2av::replay {
namespace {

std::uint64_t machine_identity() {
  const std::string boot = "/proc/sys/kernel/random/boot_id";
  return std::hash<std::string>{}(path_exists(boot) ? read_file(boot) : host_name());
}

bool short_of_cpus(const Cluster& cluster) {
  const auto leader = std::ranges::find(cluster.machine_of_rank, cluster.machine_of_rank[world_rank()]);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(leader - cluster.machine_of_rank.begin()), 0, &comm);
  const OwnedComm machine(comm);
  std::bitset<1024> cpus;
  for (const std::uint32_t cpu : allowed_cpus()) cpus.set(cpu % cpus.size());
  MPI_Allreduce(MPI_IN_PLACE, &cpus, sizeof cpus, MPI_BYTE, MPI_BOR, comm);
  int is_short = cpus.any() && cpus.count() < cluster.ranks_on_machine ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &is_short, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return is_short != 0;
}

/// The variables that choose transports and algorithms, without those that only name this job.
std::map<std::string, std::string> tuning_variables() {
  constexpr std::array prefixes{"OMPI_MCA_coll",
                                "OMPI_MCA_btl",
                                "OMPI_MCA_pml",
                                "OMPI_MCA_mtl",
                                "OMPI_MCA_smsc",
                                "OMPI_MCA_mpi_yield",
                                "OMPI_MCA_mpi_leave",
                                "MPIR_CVAR_",
                                "MPICH_",
                                "I_MPI_",
                                "MV2_",
                                "MVP_",
                                "UCX_",
                                "UCC_",
                                "HCOLL_",
                                "FI_",
                                "PSM2_",
                                "PSM3_"};
  constexpr std::array of_the_job{"HOSTNAME", "_ROOT", "I_MPI_INFO_", "UUID", "_DIR"};
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (std::ranges::none_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); }) ||
        std::ranges::any_of(of_the_job,
                            [&](const char* part) { return name.find(part) != std::string::npos; })) {
      continue;
    }
    variables[name] = text.substr(std::min(text.size(), name.size() + 1));
  }
  return variables;
}

}  // namespace

Cluster survey_cluster() {
  Cluster cluster;
  std::unordered_map<std::uint64_t, Id> hosts;
  for (const std::uint64_t host : all_gather(std::hash<std::string>{}(host_name()))) {
    cluster.host_of_rank.push_back(hosts.try_emplace(host, static_cast<Id>(hosts.size())).first->second);
  }
  for (const std::string& name : gather_bytes(host_name())) {
    if (hosts.at(std::hash<std::string>{}(name)) == cluster.hosts.size()) cluster.hosts.push_back(name);
  }
  cluster.machine_of_rank = all_gather(machine_identity());
  cluster.ranks_on_machine =
      static_cast<Rank>(std::ranges::count(cluster.machine_of_rank, cluster.machine_of_rank[world_rank()]));
  cluster.oversubscribed = short_of_cpus(cluster);
  return cluster;
}

void describe_platform(const Cluster& cluster, Result& result) {
  const auto cpus = gather_bytes(format_ranges(allowed_cpus()));
  if (!is_root()) return;
  result.hosts = cluster.hosts;
  for (Rank rank = 0; rank < cpus.size(); ++rank)
    result.processes.push_back({cluster.host_of_rank[rank], cpus[rank]});
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  result.mpi = first_line(version.data());
  result.tuning = tuning_variables();
  result.cpu = cpu_model();
  result.oversubscribed = cluster.oversubscribed;
}

void check_memory(const Cluster& cluster, double own_bytes) {
  const double room = available_memory();  // before the gather, so before any rank has allocated
  const std::vector<double> needs = all_gather(own_bytes);
  together([&] {
    double need = 0;
    for (Rank rank = 0; rank < needs.size(); ++rank) {
      if (cluster.machine_of_rank[rank] == cluster.machine_of_rank[world_rank()]) need += needs[rank];
    }
    if (need <= room) return;
    fail("the trace needs {} of memory on {}, and {} is available; use more hosts, or --scale-bytes {:.1g}",
         format_bytes(need), host_name(), format_bytes(room), room / need / 2);
  });
}

}  // namespace a2av::replay
