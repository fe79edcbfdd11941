#pragma once

#include <vector>

#include "model/engine/script.hpp"
#include "model/platform/parameters.hpp"

namespace a2av::model {

/// When each of the script's roles leaves its call, on the time line of their arrivals.
std::vector<double> exits_of(const Script& script, const Parameters& parameters);

struct Period {
  double from = 0;
  double to = 0;
};

/// When the bytes of each of its transfers are under way.
std::vector<Period> transfer_periods(const Script& script, const Parameters& parameters);

}  // namespace a2av::model
