#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/launches/platform.hpp"
#include "model/engine/scenario.hpp"
#include "model/fit/times_table.hpp"

namespace a2av::model {

/// The medians over a kind's calls.
struct ObservedCall {
  CallTimes times;
  double shortest = unknown;
};

struct ObservedRun {
  Scenario scenario;
  std::vector<ObservedCall> kinds;
};

/// Measured times, with all that the model needs to simulate the same calls. Its runs refer to its other
/// parts.
struct FitInput {
  std::string name;
  std::string mpi{};
  std::optional<Library> library{};  ///< if the input says which it was
  bool of_replay = false;            ///< all its cases count alike; an application's count by their time
  Trace replayed{};
  std::vector<CallKind> kinds{};
  Wiring wiring{};
  std::vector<ObservedRun> runs{};  ///< the first gives its total
};

struct FitSources {
  std::vector<std::unique_ptr<FitInput>> inputs{};
  std::vector<TimesTable> tables{};
};

/// Why the model cannot be fitted to the trace's own times; empty if it can.
std::string obstacle_to_fit(const Trace& trace);

/// The trace must outlive it.
std::unique_ptr<FitInput> input_from(const Trace& trace, const std::string& name);
/// With that input alone.
FitSources sources_from(const Trace& trace);

/// A result has no matrices, so it needs the trace that was replayed.
std::unique_ptr<FitInput> input_from(const Platform& launches, const Trace& trace);

}  // namespace a2av::model
