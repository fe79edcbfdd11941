#pragma once

#include <string>

#include "analysis/compare/whole_job.hpp"
#include "analysis/profile/breakdown.hpp"

namespace a2av {

/// "point-to-point"
std::string_view part_name(JobPart part);

/// The mean seconds of each part that the run has.
std::vector<std::pair<JobPart, double>> parts_of(const Breakdown& breakdown);

/// A table of where the run went. Of a variant, a line on what else it sends, or nothing.
std::string breakdown_text(const Trace& trace, const Breakdown& breakdown);

/// What the rest took under each placement, over all launches. Empty if it was not timed.
std::string rest_result_text(std::span<const Result> launches);
/// The rest's costliest cases, as a table.
std::string rest_cases_text(const Result& result);

}  // namespace a2av
