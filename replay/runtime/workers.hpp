#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "replay/runtime/machine.hpp"
#include "replay/runtime/reducer.hpp"

namespace a2av::replay {

/// All processes at work. The root gives out each task, and takes part in it like the others.
class Workers {
 public:
  /// Collective. Allocates the buffers, and builds the communicators.
  Workers(std::vector<Plan> plans, std::vector<Condition> conditions, const Machine& machine,
          std::uint64_t seed);

  /// On every process but the root: does what it is told, until `stop`.
  void follow();

  // At the root.

  std::vector<Measured> measure(const Task& task);
  /// Gives `write` each process's times, per condition. If it throws, all stop.
  void save(const std::function<void(std::span<const ProcessTimes>)>& write);
  void stop();
  [[nodiscard]] double clock_error() const { return clock_.error(); }

 private:
  Task share(Task task);
  std::vector<Measured> run(const Task& task);
  void gather_for(const std::function<void(std::span<const ProcessTimes>)>& write) const;

  std::vector<Plan> plans_;
  std::vector<Condition> conditions_;
  Buffers buffers_;
  CacheSweeper caches_;
  CommonClock clock_;
  Synchroniser synchroniser_;
  std::deque<Runner> runners_;  ///< per plan
  Reducer reducer_;
};

}  // namespace a2av::replay
