#pragma once

#include <string>
#include <vector>

#include "replay/rounds/sampler.hpp"

namespace a2av::replay {

/// Why a finished replay's figures deserve less trust than usual.
std::vector<std::string> measurement_warnings(const Sampler& sampler, const Result& result);

}  // namespace a2av::replay
