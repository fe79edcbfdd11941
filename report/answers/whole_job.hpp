#pragma once

#include "analysis/compare/whole_job.hpp"
#include "report/document/document.hpp"

namespace a2av::report {

/// One job, on each of some platforms.
Document whole_job_document(std::span<const WholeJob> jobs);

/// What launches found for the whole job, or why they did not play it. Nothing without a timeline.
void add_whole_run(Document& document, const Platform& platform);

/// The prediction in a sentence or two, or why there is none.
std::vector<std::string> whole_job_sentences(const WholeJob& job);
/// What that rests on.
std::vector<std::string> whole_job_assumptions(const WholeJob& job);

}  // namespace a2av::report
