#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/experiments/design.hpp"
#include "replay/rounds/sampler.hpp"

namespace a2av::replay {

/// Why a finished replay's figures deserve less trust than usual.
std::vector<std::string> measurement_warnings(const Sampler& sampler, const Result& result);

/// What a replay prints at its end.
std::string closing_text(const Result& result, const std::optional<Result>& application);

}  // namespace a2av::replay
