#pragma once

#include "analysis/compare/comparisons.hpp"
#include "analysis/score/score.hpp"
#include "analysis/series/trend.hpp"
#include "report/answers/trace.hpp"

// What --json prints. Its keys are a contract, so it is not made from the documents.

namespace a2av::report {

std::string info_json(const TraceInput& input, SortBy sort, std::size_t top);
std::string platforms_json(std::span<const Platform> platforms, std::span<const ScalingCurve> curves);
std::string link_check_json(const LinkCheck& check, const HostFigures& hosts);
std::string comparison_json(const Comparisons& all);
std::string trend_json(std::span<const Trend> trends, const std::vector<std::string>& unjudged);
std::string suite_json(const suite::SuiteResults& results);
std::string scores_json(const suite::Scores& scores);

}  // namespace a2av::report
