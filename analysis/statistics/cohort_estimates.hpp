#pragma once

#include <span>

#include "core/result_format/result.hpp"

namespace a2av {

/// Where calls were drawn, a case without samples gets the mean of its cohort's measured cases under its
/// condition. One with too few for an interval gets the cohort's, in proportion.
void estimate_from_cohorts(std::span<Case> cases);

}  // namespace a2av
