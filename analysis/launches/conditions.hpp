#pragma once

#include "analysis/launches/platform.hpp"

namespace a2av {

/// Sets the conditions and the sweep's points against each other. The platform has its totals already.
void rank_conditions(Platform& platform);

}  // namespace a2av
