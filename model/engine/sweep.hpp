#pragma once

#include "model/engine/script.hpp"

namespace a2av::model {

/// As `exits_of`, for a script that has sweeps.
std::vector<double> swept_exits(const Script& script, const Parameters& parameters);

}  // namespace a2av::model
