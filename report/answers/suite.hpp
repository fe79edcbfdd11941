#pragma once

#include "analysis/score/score.hpp"
#include "report/document/document.hpp"

namespace a2av::report {

/// `path` is how a command names the results.
Document suite_document(const suite::SuiteResults& results, const std::string& path);
/// The ranking, if there is one, and then each side against the baseline. `all` are what was scored.
std::vector<Document> score_documents(const suite::Scores& scores, std::span<const suite::SuiteResults> all);

/// Slow hosts, missing launches and the like, a sentence each.
std::vector<std::string> suite_findings(const suite::SuiteResults& results);

}  // namespace a2av::report
