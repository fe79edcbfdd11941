#pragma once

#include <string>

#include "analysis/compare/whole_job.hpp"

namespace a2av {

std::string obstacle_words(Unforeseeable obstacle);

/// What launches found for the whole job, or why they did not play it. Empty without a timeline.
std::string whole_run_text(std::span<const Result> launches);

/// The prediction in a sentence, or why there is none.
std::vector<std::string> whole_job_sentences(const WholeJob& job, const Platform& there);
/// What that rests on.
std::vector<std::string> whole_job_assumptions(const WholeJob& job, const Platform& here);
/// Both, with the parts between them.
std::string whole_job_text(const WholeJob& job, const Platform& here, const Platform& there);

}  // namespace a2av
