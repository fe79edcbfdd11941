#pragma once

#include <span>
#include <vector>

#include "analysis/experiments/condition.hpp"
#include "core/trace/call_times.hpp"
#include "core/trace/kinds.hpp"
#include "model/engine/engine.hpp"

namespace a2av::model {

/// How and where a trace's calls are made.
struct Setting {
  std::vector<HostId> host_of_rank;
  const Wiring* wiring = nullptr;
  Id exchange = 0;  ///< in the catalogue
  Arrival arrival{};
  bool page_faults = false;   ///< as they were recorded
  bool side_by_side = false;  ///< calls on other ranks run at the same time, as in the application
};

/// As the trace's own run was: on its hosts, with all that it has recorded. `wiring` must join those hosts.
Setting recorded_setting(const Trace& trace, const Wiring& wiring);

/// Kinds of call that are simulated together.
struct Batch {
  std::vector<Id> kinds;
  Id own = 0;   ///< so many of them, the first, take their times from this batch; the others only load it
  Id like = 0;  ///< the batch that stands for it where not all can be simulated; often itself
};

/// One simulated call.
struct SimulatedCall {
  CallTimes times;
  double shortest = 0;             ///< exit - entry
  std::vector<float> durations{};  ///< by position, like the waits
  std::vector<float> waits{};
};

/// A trace under one setting. Each kind is simulated once, with the arrivals of a typical call of it.
class Scenario {
 public:
  /// The trace and the kinds must outlive it. The kinds may be those of a trace with other matrices.
  Scenario(const Trace& trace, std::span<const CallKind> kinds, Setting setting);

  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] std::span<const CallKind> kinds() const { return kinds_; }
  [[nodiscard]] const std::vector<Batch>& batches() const { return batches_; }

  /// Roughly, in empty messages.
  [[nodiscard]] double work(const Batch& batch, const Library& library, bool may_sweep = true) const;
  /// Of the batches that stand for all.
  [[nodiscard]] double least_work(const Library& library, bool may_sweep = true) const;

  [[nodiscard]] Script script(const Batch& batch, const Library& library) const;
  /// For each of the batch's own kinds.
  [[nodiscard]] static std::vector<SimulatedCall> run(const Batch& batch, const Script& script,
                                                      const Parameters& parameters);

  /// Per rank the sum of weight × `seconds`, which are per kind; then the largest rank.
  [[nodiscard]] double total(std::span<const double> seconds) const;

 private:
  void find_batches();
  void find_likes();
  [[nodiscard]] std::vector<Player> players_of(Id id) const;

  const Trace& trace_;
  std::span<const CallKind> kinds_;
  Setting setting_;
  std::vector<Batch> batches_;
};

}  // namespace a2av::model
