#pragma once

#include "analysis/profile/distributions.hpp"
#include "analysis/profile/typical_step.hpp"
#include "analysis/score/suite_results.hpp"
#include "analysis/series/combinations.hpp"
#include "core/placement/link_table.hpp"
#include "model/predict/savings.hpp"
#include "report/answers/trace.hpp"

// Each function adds to a document the figures that only a page can show.

namespace a2av::report {

/// Beyond this, a bar stands for several ranks.
inline constexpr std::size_t max_bars = 512;

/// `traces` share the page's room.
void draw_patterns(Document& document, const TraceInput& input, const Distributions& distributions,
                   std::size_t traces);
void draw_times(Document& document, const TraceInput& input, const Distributions& distributions,
                std::size_t traces);
/// Where each rank's run went, its time in MPI, and a typical step.
void draw_run(Document& document, const TraceInput& input, const std::optional<TypicalStep>& step);
void draw_model(Document& document, const TraceInput& input, const model::FittedView& view);

/// Of a platform's first launch.
struct LaunchDetail {
  std::vector<std::array<double, 5>> quartiles;  ///< of each case's samples, from the least to the most
  std::vector<Portion> ranks;
};

void draw_times(Document& document, const Platform& platform, const LaunchDetail& detail);
void draw_replay(Document& document, const Platform& platform, const LaunchDetail& detail);
void draw_sweep(Document& document, const Platform& platform);
/// Each has its `slowdowns`.
Figure slowdowns_figure(std::span<const Platform* const> platforms);
/// They did the same work.
void draw_platforms(Document& document, std::span<const Platform* const> platforms);
void draw_combinations(Document& document, const Combinations& combinations);
void draw_whole_jobs(Document& document, std::span<const WholeJob> jobs);
/// `all` are the page's suites. The first one's document gets what they have in common.
void draw_suite(Document& document, const suite::SuiteResults& results,
                std::span<const suite::SuiteResults> all);

/// What the nodes and the links carry under one placement.
struct Placed {
  std::string placement;
  std::vector<Portion> nodes;
  std::vector<LinkLoad> links{};  ///< empty without a fabric
};

/// The first is the baseline, and the second the fastest of the others.
void draw_fabric(Document& document, std::vector<Placed> placements);

}  // namespace a2av::report
