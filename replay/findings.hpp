#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/result_folder.hpp"
#include "replay/conductor.hpp"
#include "replay/programme.hpp"

namespace a2av::replay {

/// Copies the conductor's samples into the result's cases, and returns them. `blocking` is per kind.
std::vector<Rounds> fill_cases(const Conductor& conductor, const Programme& programme,
                               const std::vector<bool>& blocking, Result& result);

/// Withholds the ranks' waits under each variant whose cases' waits are withheld.
void withhold_waits(const Result& result, std::vector<RankFigures>& ranks);

/// Why a finished replay's figures deserve less trust than usual.
std::vector<std::string> measurement_warnings(const Conductor& conductor, const Result& result);

/// What a replay prints at its end.
std::string closing_text(const Result& result, const std::optional<Result>& application, bool all_checked);

}  // namespace a2av::replay
