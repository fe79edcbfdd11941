#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/experiments/cluster.hpp"
#include "core/base/options.hpp"
#include "core/placement/launchers/nodes.hpp"
#include "core/trace/trace.hpp"
#include "model/engine/wiring.hpp"
#include "model/platform/platform_file.hpp"

// From the command line to the model's platform and cluster.
namespace a2av::cli {

Flag platform_flag();
/// A file, or else a shipped one of that name.
model::ParameterSets named_platform(const std::string& name);

/// --platform; or else a fit to the trace's own times; or else the defaults. With the trace's own run beside
/// it, if that is timed.
struct ChosenPlatform {
  model::ParameterSets platform;
  std::optional<model::FittedInput> own_run{};
  bool fitted = false;   ///< to that run
  std::string caveat{};  ///< why it has the default parameters, if it has
};
ChosenPlatform chosen_platform(const Arguments& arguments, const Trace& trace);

/// One switch without a fabric. The fabric's own rates and latency, and the flags for them, go into
/// `platform`.
model::Wiring wiring_for(const Arguments& arguments, const std::optional<Fabric>& fabric,
                         const std::vector<std::string>& hosts, model::ParameterSets& platform);

struct SimulatedCluster {
  Cluster cluster;
  model::Wiring wiring;
};
/// For `ranks` of the trace. --fabric may be a SimGrid platform.
SimulatedCluster simulated_cluster(const Arguments& arguments, const Trace& trace, Rank ranks,
                                   model::ParameterSets& platform);

}  // namespace a2av::cli
