#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/result.hpp"
#include "placement/link_table.hpp"
#include "placement/policies.hpp"
#include "replay/job.hpp"
#include "replay/traffic.hpp"

namespace a2av::replay {

/// Some traffic on some placement. Each rank has a plan for each.
struct Staging {
  Part part = Part::whole;
  Id placement = 0;

  bool operator==(const Staging&) const = default;
};

struct Seating {
  std::string name;
  std::vector<Id> hosts;        ///< per rank
  std::vector<Rank> processes;  ///< per rank, the process of the launch that plays it
  Loads loads;
};

/// The nodes of a launch, as rank 0 knows them.
struct Venue {
  std::vector<std::string> hosts;
  std::vector<Id> host_of_process;
  std::optional<Fabric> fabric{};
  std::vector<HostRates> rates{};  ///< for --explain
  bool has_open_mpi_algorithms = false;
  double memory = 0;  ///< that a host has free
};

/// All that a launch measures. Setting k is variant k of its result.
struct Programme {
  std::vector<Seating> placements;
  std::vector<Staging> stagings;
  std::vector<Setting> settings;
  std::vector<Variant> variants;
  std::vector<HostRates> shortfalls;  ///< for Part::even_links
  std::optional<Explanation> explanation;
  std::vector<PlacedLinks> links;
  std::vector<std::string> warnings;

  /// Returns the variant.
  Id add(Id exchange, Id placement, const NamedArrival& arrival, BufferState buffers,
         Part part = Part::whole);
};

/// Every combination of the options' lists, or for --explain one change at a time.
Programme programme_for(const Options& options, const Job& job, const Venue& venue);

/// A result with the job's trace and the programme's cases, and nothing measured yet.
Result planned_result(const Options& options, const Job& job, const Programme& programme);

/// Both do nothing without a fabric.
void write_links(const std::string& folder, const Programme& programme);
std::string links_text(const Programme& programme);

}  // namespace a2av::replay
