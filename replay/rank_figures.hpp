#pragma once

#include <span>

#include "analysis/result_folder.hpp"
#include "replay/plan.hpp"

namespace a2av::replay {

/// One process's row of ranks.csv, from its own median time and wait for each kind of its plan.
RankFigures figures_of(const Plan& plan, Rank process, std::span<const Id> host_of_process,
                       std::span<const CallTimes> medians);

}  // namespace a2av::replay
