#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/placement/fabric/fabric.hpp"
#include "core/result_format/context.hpp"

namespace a2av {

/// The hosts of a launch, as process 0 knows them.
struct Cluster {
  std::vector<std::string> hosts;  ///< in the order of their lowest processes
  std::vector<HostId> host_of_process;
  std::optional<Fabric> fabric{};

  // Measured for --explain only.
  std::vector<HostRates> rates{};
  bool has_open_mpi_algorithms = false;
  double memory = 0;  ///< that a host has free
};

}  // namespace a2av
