#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/options.hpp"
#include "replay/experiments/cluster.hpp"

namespace a2av::replay {

/// A cluster in SimGrid. There can be only one in a process.
class SimulatedCluster {
 public:
  SimulatedCluster(const Arguments& arguments, Rank ranks);
  SimulatedCluster(const SimulatedCluster&) = delete;
  SimulatedCluster& operator=(const SimulatedCluster&) = delete;
  ~SimulatedCluster();

  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  /// The simulator, its algorithm and the platform, in a sentence.
  [[nodiscard]] const std::string& description() const { return description_; }

  /// Runs `process` as each MPI process, one at a time in this thread. They share all memory.
  void run(const std::function<void()>& process);

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
  Cluster cluster_;
  std::string description_;
};

/// In simulated seconds.
void sleep_until(double time);

}  // namespace a2av::replay
