#pragma once

#include <string>
#include <vector>

#include "placement/fabric/link_table.hpp"
#include "placement/policies/policies.hpp"

namespace a2av {

/// What one policy is predicted to do.
struct Prediction {
  std::string policy;
  Placement placement;
  Loads loads;
};

/// All that `a2av place` has to say.
struct Proposal {
  std::vector<Node> nodes;
  Bytes bytes = 0;
  std::vector<Prediction> predictions;  ///< the first is `packed`
  std::size_t chosen = 0;
  std::vector<PlacedLinks> links{};  ///< with a fabric: of the first, then of the chosen if that is another
  std::vector<std::string> warnings{};
};

/// Places the job by every policy that can, and by `policy`, which may be a file.
Proposal propose(PlacementProblem& problem, const std::string& policy);

}  // namespace a2av
