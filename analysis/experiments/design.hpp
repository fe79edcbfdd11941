#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/experiments/cluster.hpp"
#include "analysis/experiments/condition.hpp"
#include "analysis/experiments/workload.hpp"
#include "core/placement/fabric/flags.hpp"
#include "core/placement/link_table.hpp"
#include "core/result_format/result.hpp"
#include "exchange/catalogue.hpp"

namespace a2av {

struct DesignOptions {
  std::vector<Id> exchanges{0};
  std::vector<std::string> placements{"launched"};
  std::vector<NamedArrival> arrivals;  ///< empty until the trace gives the default
  std::vector<BufferState> buffers;    ///< likewise
  bool explain = false;
  std::optional<FabricSource> fabric;
  std::uint64_t seed = 1;
  bool modelled = false;  ///< it is for the model, which knows of neither caches nor datatypes

  [[nodiscard]] bool asks_for(exchange::Method method) const;
};

/// A placement, carried out by permuting the ranks within the launch.
struct Permutation {
  std::string name;
  std::vector<HostId> host_of_rank;
  std::vector<ProcessId> process_of_rank;
  Loads loads;
};

/// The design of the experiment: all that a launch measures.
struct Design {
  std::vector<Permutation> placements;
  std::vector<Condition> conditions;
  std::vector<ConditionNames> names;  ///< per condition
  std::vector<Id> planned;            ///< per `Condition::plan`, the first condition that has it
  std::vector<HostRates> shortfalls;  ///< for TrafficPart::even_links
  std::optional<Explanation> explanation;
  std::vector<PlacedLinks> links;
  std::vector<std::string> warnings;

  /// Gives the condition its plan, and returns its number.
  Id add(Condition condition, const std::string& arrival_name);
};

/// Every combination of the options' lists, or for --explain one change at a time. Throws a UsageError for a
/// condition that the trace does not allow.
Design design_for(DesignOptions options, const Workload& workload, const Cluster& cluster);

}  // namespace a2av
