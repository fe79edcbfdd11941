#pragma once

#include <span>

#include "core/result_format/result.hpp"
#include "core/trace/rest_steps.hpp"

namespace a2av {

/// Sums up a rest that was replayed or simulated. `seconds` has a row for each round or parameter set, with
/// what one turn of each step took. `estimate` makes one figure of such a series.
RestResult rest_result(const std::string& placement, const Rest& rest, std::span<const RestStep> steps,
                       std::span<const std::vector<double>> seconds,
                       const std::function<Estimate(std::vector<double>)>& estimate);

}  // namespace a2av
