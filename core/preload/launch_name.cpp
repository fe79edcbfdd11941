#include "core/preload/launch_name.hpp"

#include <sys/socket.h>

#include <cstdlib>

#include "core/preload/process.hpp"

namespace a2av::preload {
namespace {

/// MPICH's Hydra puts no name in the environment. But the process at the other end of PMI_FD is its proxy,
/// whose arguments name mpiexec's port, and the group of processes within a job that spawns.
std::string hydra_launch_name() {
  if (variable("PMI_FD").empty()) return {};
  ucred proxy{};
  socklen_t size = sizeof proxy;
  if (getsockopt(std::atoi(variable("PMI_FD").data()), SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
    return {};
  const std::string words = command_line_of(std::to_string(proxy.pid));
  const auto value_of = [&](const std::string& flag) {
    const std::size_t at = words.find('\0' + flag + '\0');
    return at == std::string::npos ? std::string() : std::string(words.c_str() + at + flag.size() + 2);
  };
  return value_of("--control-port").empty() ? "" : value_of("--control-port") + "/" + value_of("--pgid");
}

}  // namespace

std::string launch_name() {
  // An MPI's own launcher goes before a scheduler's, inside which it may run.
  if (std::string name = hydra_launch_name(); !name.empty()) return name;
  const auto both = [](const char* first, const char* second) {
    return std::string(variable(first)) + "/" + std::string(variable(second));
  };
  if (!variable("I_MPI_HYDRA_UUID").empty()) return both("I_MPI_HYDRA_UUID", "HYDRA_BSTRAP_PGID");
  // Open MPI makes its name from mpirun's process id, which two containers may share. Its key is random.
  if (!variable("PMIX_NAMESPACE").empty())
    return both("PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports");
  for (const char* name : {"PALS_APID", "ALPS_APP_ID"}) {
    if (!variable(name).empty()) return std::string(variable(name));
  }
  if (!variable("FLUX_JOB_ID").empty()) return both("FLUX_JOB_ID", "FLUX_KVS_NAMESPACE");
  // Hydra may start its proxies as a step, and then that step is not the launch.
  if (!variable("SLURM_STEP_ID").empty() && variable("HYDI_CONTROL_FD").empty())
    return both("SLURM_JOB_ID", "SLURM_STEP_ID");
  return {};
}

}  // namespace a2av::preload
