#include "replay/world/machine.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/base/files.hpp"
#include "core/base/machine.hpp"
#include "core/base/secrets.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/probes/cache_sizes.hpp"
#include "exchange/methods/components.hpp"

namespace a2av::replay {
namespace {

std::uint64_t machine_identity() {
  const std::string boot = "/proc/sys/kernel/random/boot_id";
  return std::hash<std::string>{}(path_exists(boot) ? read_file(boot) : host_name());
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
                                "PSM3_",
                                "A2AV_EXCHANGE",
                                "MALLOC_",
                                "GLIBC_TUNABLES"};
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
    variables[name] = shown_value(name, text.substr(std::min(text.size(), name.size() + 1)));
  }
  const auto in_use = reinterpret_cast<bool (*)()>(dlsym(RTLD_DEFAULT, "a2av_exchange_in_use"));
  if (in_use == nullptr || !in_use()) variables.erase("A2AV_EXCHANGE");
  return variables;
}

}  // namespace

Machine::Machine(double scale_bytes) : comm_(processes_with(machine_identity())), scale_bytes_(scale_bytes) {
  const Id size = size_of(comm_.get());
  own_number_ = rank_in(comm_.get());
  // Per CPU: a process that may run on several counts for a part on each.
  std::array<double, CPU_SETSIZE> processes{};
  const std::vector<std::uint32_t> allowed = allowed_cpus();
  for (const std::uint32_t cpu : allowed) processes[cpu] = 1 / static_cast<double>(allowed.size());
  MPI_Allreduce(MPI_IN_PLACE, processes.data(), processes.size(), MPI_DOUBLE, MPI_SUM, comm_.get());

  const probes::CacheSizes caches = probes::cache_sizes();
  double sharing = size;
  if (!allowed.empty() && !caches.sharing_cpus.empty()) {
    sharing = 0;
    for (const std::uint32_t cpu : parse_ranges(caches.sharing_cpus, 1 << 16))
      sharing += cpu < processes.size() ? processes[cpu] : 0;
  }
  shared_cache_bytes_ = static_cast<Bytes>(static_cast<double>(caches.shared) / std::max(1.0, sharing));

  const auto cpus = std::ranges::count_if(processes, [](double each) { return each > 0; });
  int is_short = cpus > 0 && cpus < size ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &is_short, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  oversubscribed_ = is_short != 0;
}

void Machine::check_memory(double own_bytes) const {
  const double room = available_memory();  // before the sum, so before any process has allocated
  double need = 0;
  MPI_Allreduce(&own_bytes, &need, 1, MPI_DOUBLE, MPI_SUM, comm_.get());
  together([&] {
    if (const double own = own_memory_limit(); own_bytes > own)
      fail(
          "the trace needs {} of a rank's memory, and `ulimit` leaves it {}; raise `ulimit -v`, or lower "
          "--scale-bytes",
          format_bytes(own_bytes), format_bytes(own));
    if (need <= room) return;
    fail("the trace needs {} of memory on {}, and {} is available; use more hosts, or --scale-bytes {:.1g}",
         format_bytes(need), host_name(), format_bytes(room), scale_bytes_ * room / need / 2);
  });
}

Cluster survey_cluster() {
  Cluster cluster;
  std::unordered_map<std::string, HostId> known;
  for (const std::string& name : gather_bytes(host_name())) {
    const auto [host, added] = known.try_emplace(name, static_cast<HostId>(known.size()));
    if (added) cluster.hosts.push_back(name);
    cluster.host_of_process.push_back(host->second);
  }
  return cluster;
}

void describe_platform(const Cluster& cluster, Context* result) {
  const auto cpus = gather_bytes(format_ranges(allowed_cpus()));
  if (result == nullptr) return;
  result->hosts = cluster.hosts;
  result->rates = cluster.rates;
  for (Id process = 0; process < cpus.size(); ++process)
    result->processes.push_back({cluster.host_of_process[process], cpus[process]});
  result->mpi = first_line(exchange::library_version());
  result->collectives = exchange::alltoallv_component();
  result->transport = exchange::transport_component();
  result->tuning = tuning_variables();
  result->cpu = cpu_model();
}

}  // namespace a2av::replay
