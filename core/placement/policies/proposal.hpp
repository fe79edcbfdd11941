#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/placement/link_table.hpp"
#include "core/placement/policies/policies.hpp"

namespace a2av {

struct PredictedTotal {
  Estimate seconds{};
  Estimate ratio{};  ///< to the first policy's
};

/// What one policy is predicted to do.
struct PolicyLoads {
  std::string policy;
  Placement placement;
  Loads loads;
  PredictedTotal as_it_is{};
  PredictedTotal all_at_once{};  ///< with the exchange `sparse`
  // Of the calls and the rest together, where there is a rest.
  Loads all_loads{};
  PredictedTotal with_rest{};
};

/// All that `a2av place` has to say.
struct Proposal {
  std::vector<Node> nodes;
  Bytes bytes = 0;
  std::vector<PolicyLoads> predictions;  ///< the first is `packed`
  std::size_t chosen = 0;
  std::vector<PlacedLinks> links{};  ///< with a fabric: of the first, then of the chosen if that is another
  std::vector<std::string> warnings{};
  std::string platform{};            ///< that the times are predicted for; empty if there are none
  std::optional<Bytes> all_bytes{};  ///< with the rest, if there is one
};

/// Places the job by every policy that can, and by `policy`, which may be a file.
Proposal propose(PlacementProblem& problem, const std::string& policy);

}  // namespace a2av
