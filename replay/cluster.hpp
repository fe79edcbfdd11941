#pragma once

#include <vector>

#include "analysis/result.hpp"
#include "trace/trace.hpp"

namespace a2av::replay {

/// Where the ranks of this launch are.
struct Cluster {
  std::vector<Id> host_of_rank;    ///< hosts are numbered by their lowest rank
  std::vector<std::string> hosts;  ///< at the root only
  /// Equal for the ranks that share processors and memory. Containers on one machine are several hosts.
  std::vector<std::uint64_t> machine_of_rank;
  Rank ranks_on_machine = 1;
  bool oversubscribed = false;  ///< somewhere ranks outnumber the CPUs that they may use
};

/// Collective.
Cluster survey_cluster();

/// Collective. At the root, fills in the hosts, the binding, the CPU, the MPI library and its tuning
/// variables.
void describe_platform(const Cluster& cluster, Result& result);

/// Collective. Refuses, on all ranks, if those of some machine need more memory together than it has.
void check_memory(const Cluster& cluster, double own_bytes);

}  // namespace a2av::replay
