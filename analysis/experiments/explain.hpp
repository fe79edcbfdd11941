#pragma once

#include "analysis/experiments/design.hpp"

namespace a2av {

/// For --explain: the first of each of the options' lists, and then one thing changed at a time. A list of
/// several holds all that is to be tried. The design has its placements already.
void add_experiments(Design& design, const DesignOptions& options, const Workload& workload,
                     const Cluster& cluster);

}  // namespace a2av
