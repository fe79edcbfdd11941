#pragma once

#include "replay/plan/launch_planner.hpp"

namespace a2av::replay {

/// Collective. This process's plan of that number. Only the root has a `planner`.
Plan distribute_plan(LaunchPlanner* planner, Id plan);

}  // namespace a2av::replay
