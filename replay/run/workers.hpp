#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "replay/run/reducer.hpp"
#include "replay/world/machine.hpp"

namespace a2av::replay {

/// All processes at work. The root gives out each task, and takes part in it like the others.
class Workers {
 public:
  /// Collective. Allocates the buffers, and builds the communicators. The whole job needs recorded buffers.
  Workers(std::vector<Plan> plans, std::vector<Condition> conditions, Id points, const Machine& machine,
          const Memories& memories, std::uint64_t seed, bool plays_job);

  Runner& runner(Id plan) { return runners_[plan]; }

  /// On every process but the root: does what it is told, until `stop`.
  void follow();

  // At the root.

  std::vector<Measured> measure(const Task& task);
  RoundEstimates estimate(Id rounds);
  /// Is given each process's times, per condition. If it throws, all stop.
  using Write = std::function<void(std::span<const ProcessTimes>, const RoundEstimates&)>;
  void save(Id rounds, bool drawn, const Write& write);
  void stop();
  /// As of the last `save`.
  [[nodiscard]] std::optional<StateCheck> state_check() const { return state_sums_.summary(); }
  /// Whether some rank could not give a buffer its recorded layout.
  [[nodiscard]] bool any_packed() const { return any_packed_; }
  [[nodiscard]] double clock_error() const { return clock_.error(); }

 private:
  Task share(Task task);
  std::vector<Measured> run(const Task& task);
  void gather_for(const Task& task, const Write& write);

  std::vector<Plan> plans_;
  std::vector<Condition> conditions_;
  std::deque<LaidOutCalls> laid_out_;  ///< per plan
  Buffers buffers_;
  StateSetter state_setter_;
  CommonClock clock_;
  Synchroniser synchroniser_;
  std::deque<Runner> runners_;  ///< per plan
  Reducer reducer_;
  StateSums state_sums_;
  bool any_packed_ = false;
};

}  // namespace a2av::replay
