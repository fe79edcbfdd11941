#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replay/cluster.hpp"
#include "replay/conductor.hpp"
#include "replay/plan.hpp"
#include "replay/programme.hpp"

namespace a2av::replay {

/// What rank 0 keeps of the trace once the plans are out.
struct Overview {
  std::string folder;
  Result result;
  std::optional<Result> application;
  Programme programme;
  Score score;
  std::vector<bool> blocking;  ///< per kind
};

struct Prepared {
  std::vector<Plan> plans;  ///< per staging
  std::vector<Setting> settings;
  Overview overview;  ///< at the root only
};

/// Collective. Only rank 0 reads the trace, and sends every other rank its own plans.
Prepared prepare(const Options& options, const Cluster& cluster, bool has_threads);

}  // namespace a2av::replay
