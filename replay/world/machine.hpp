#pragma once

#include "analysis/experiments/cluster.hpp"
#include "core/result_format/result.hpp"
#include "replay/world/world.hpp"

namespace a2av::replay {

/// The processes that share this one's processors and memory. Containers on one machine are several hosts.
class Machine {
 public:
  /// Collective.
  /// `scale_bytes` is what the trace is scaled by already, which advice must take into account.
  explicit Machine(double scale_bytes);

  /// This process's part of the cache that it shares with others.
  [[nodiscard]] Bytes shared_cache_bytes() const { return shared_cache_bytes_; }
  /// This process's number among them.
  [[nodiscard]] Id own_number() const { return own_number_; }
  /// On some machine of the launch, processes outnumber the CPUs that they may use.
  [[nodiscard]] bool oversubscribed() const { return oversubscribed_; }
  /// Collective. Refuses, on all processes, if those of some machine need more memory together than it has.
  void check_memory(double own_bytes) const;

 private:
  OwnedComm comm_;
  double scale_bytes_;
  Id own_number_ = 0;
  Bytes shared_cache_bytes_ = 0;
  bool oversubscribed_ = false;
};

/// Collective. The hosts, at the root.
Cluster survey_cluster();

/// Collective. The root gives its `result`, and gets in it the hosts, the binding, the CPU, the MPI library
/// and its tuning variables.
void describe_platform(const Cluster& cluster, Context* result);

}  // namespace a2av::replay
