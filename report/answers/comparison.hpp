#pragma once

#include "analysis/compare/comparison.hpp"
#include "report/answers/findings.hpp"

namespace a2av::report {

/// Two platforms, or an application and its replay. With `on_curve` their ranks differ, and there is no
/// verdict.
Document comparison_document(const Platform& baseline, const Platform& other, const Comparison& comparison,
                             bool on_curve = false);

/// What is kept of a timed trace, to set it beside others.
struct Capture {
  Platform platform;
  std::vector<HostId> host_of_rank{};
  double off_node_share = unknown;
  double waiting_share = unknown;
  Estimate network{};  ///< what a free network is predicted to save
  std::string path{};
  std::vector<std::pair<Cause, FindingText>> causes{};
};

/// Two runs of the same traffic.
Document captures_document(const Capture& baseline, const Capture& other, const Comparison& comparison);

/// `platforms` are those that were ranked, unless they are suites.
Document ranking_document(std::span<const Ranked> ranking, std::span<const Platform> platforms,
                          double threshold);

// Parts that several documents have.

/// The fastest or the members of a tie, where the baseline stands, and the slowest.
void add_ranking(Document& document, std::span<const Ranked> ranking, Bounds bounds);
/// Which is faster, and by how much. `ratio` is the other's time ÷ the baseline's.
void add_verdict(Document& document, const std::string& baseline, const std::string& other,
                 const Ratio& ratio, double threshold, Bounds bounds = {});
/// Rows of a name, a ratio and a verdict, and then `more` columns.
Figure ratios_figure(const std::string& noun, const std::string& what, double threshold, Bounds bounds,
                     const std::vector<Series>& more);
void add_differences(Document& document, const std::string& baseline, const std::string& other,
                     std::span<const Difference> differences);
/// What to run to get a verdict.
std::string more_launches_text(const Result& result);
/// The ratio with its interval, and on the platform of capture whether that is agreement.
std::string agreement_text(const Comparison& comparison);

}  // namespace a2av::report
