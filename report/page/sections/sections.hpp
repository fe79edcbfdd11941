#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "analysis/compare/comparison.hpp"
#include "analysis/compare/ranking.hpp"
#include "analysis/compare/whole_job.hpp"
#include "analysis/explain/outcomes.hpp"
#include "analysis/profile/findings.hpp"
#include "analysis/score/suite_results.hpp"
#include "core/placement/link_table.hpp"
#include "core/result_format/result_folder.hpp"
#include "model/predict/savings.hpp"
#include "report/page/page.hpp"

// Each function adds to a page what one trace, result or comparison has for one section.

namespace a2av::page {

/// What a figure's values lie within: 95% intervals; or ranges, if they are predicted.
struct Bounds {
  bool predicted = false;

  [[nodiscard]] std::string word() const { return predicted ? "range" : "95%"; }
  [[nodiscard]] std::string name() const { return predicted ? "range" : "95% interval"; }
  [[nodiscard]] Series low(const std::string& unit) const { return {word() + " low", unit, "low"}; }
  [[nodiscard]] Series high(const std::string& unit) const { return {word() + " high", unit, "high"}; }
};

inline Bounds bounds_of(const Result& result) { return {!result.simulation.empty()}; }

/// Beyond this, a bar stands for several ranks.
inline constexpr std::size_t max_bars = 512;

struct TraceInput {
  std::string name;
  const Trace& trace;
  Profile profile;
  std::size_t traces = 1;  ///< how many share the page's room
  std::string path{};      ///< as it was given
  Findings findings{};
};

/// By time where that is known, and otherwise as they are.
template <class Part>
std::vector<const Part*> costliest_first(const std::vector<Part>& parts) {
  std::vector<const Part*> order;
  for (const Part& part : parts) order.push_back(&part);
  std::ranges::stable_sort(order, std::greater(),
                           [](const Part* part) { return std::fmax(part->time_share, 0); });
  return order;
}

/// The word for that order.
inline std::string first_word(const Profile& profile) {
  return std::isnan(costliest_first(profile.patterns)[0]->time_share) ? "heaviest" : "costliest";
}

struct CauseText {
  std::string sentence;
  std::string advice;
};

/// What is kept of a timed trace, to set it beside others.
struct Capture {
  Platform platform;
  std::vector<HostId> host_of_rank;
  double off_node_share = unknown;
  double spent = unknown;
  double waiting_share = unknown;
  Estimate network{};  ///< what a free network is predicted to save
  CauseText cause{};
};

/// A platform, with the details of its first launch.
struct ResultInput {
  Platform platform;
  std::vector<Rounds> samples{};
  std::vector<Portion> ranks{};
  std::vector<Portion> nodes{};
};

/// Each condition's time over the usual launches: what was spent, or else the typical total.
struct ConditionTimes {
  bool spent = false;
  std::vector<Estimate> times{};
  std::string launches{};  ///< which went into them; empty if there is one
};

ConditionTimes condition_times(const Platform& platform);
/// Without those that have no time.
std::vector<Id> fastest_first(const std::vector<Estimate>& times);

void summarise_trace(Page& page, const TraceInput& input);
Answer trace_answer(const TraceInput& input);
/// Which pattern or cohort costs most, in a sentence or two.
std::string costliest_sentence(const Profile& profile);
/// The first finding, for a reader who knows less of MPI.
CauseText likely_cause(const TraceInput& input);
/// The command that replays the same work under --explain.
std::string explain_command(const Result& result);
/// Adds what a reader must know before trusting a result's times, unless the answer has it.
void add_caveats(Answer& answer, const Result& result);
/// The same, and its noise.
void add_caveats(Answer& answer, const Platform& platform);
void add_caveats(Answer& answer, const suite::SuiteResults& results);
void summarise_result(Page& page, const Platform& platform);
Answer result_answer(const Platform& platform);

void add_patterns(Page& page, const TraceInput& input);

/// Who comes last most often; empty if the trace does not say.
std::string lateness_sentence(const TraceInput& input);
void add_time(Page& page, const TraceInput& input);
void add_time(Page& page, const ResultInput& input);
/// To the trace's block in Time.
void add_model(Page& page, const TraceInput& input, const model::FittedView& view);

/// The values of a sweep point's parameters, except one.
std::vector<std::string> other_parameters(const Sweep& sweep, Id point, std::size_t parameter);
void add_replay(Page& page, const ResultInput& input);

/// Against an application it goes into Replay, and otherwise into Platforms; its verdict into Summary.
void add_comparison(Page& page, const Platform& baseline, const Platform& other, const Comparison& comparison,
                    double threshold);

Capture capture_of(const TraceInput& input);
/// Their comparison's answer takes the place of their own.
void add_captures(Page& page, const Capture& baseline, const Capture& other, const Comparison& comparison,
                  double threshold);

/// Its answer takes the place of those on pairs.
void add_ranking(Page& page, std::span<const Ranked> ranking, const std::string& trace, double threshold);

/// `here` is the replay on the platform of capture. Each job goes with one of `there`.
void add_whole_jobs(Page& page, std::span<const WholeJob> jobs, const Platform& here,
                    std::span<const std::string> there);

/// As `speed_sentence`, with the interval.
std::string speed_answer(const std::string& baseline, const std::string& other, const Estimate& speed,
                         Verdict verdict, double threshold, Bounds bounds = {});
/// What else differs between two platforms, or that nothing does.
std::string differences_sentence(std::span<const Difference> differences);
/// The page leaves it out if it has no rows.
Figure differences_figure(const std::string& first, const std::string& second,
                          std::span<const Difference> differences);

void add_scaling(Page& page, const ScalingCurve& curve);
Figure scaling_figure(const std::string& name, Bounds bounds = {});
void add_curve(Figure& figure, const std::string& name, const ScalingCurve& curve);

/// The results' own path is their name on the page.
void add_suite(Page& page, const suite::SuiteResults& results, const std::string& path);
/// Names those whose links are not like the first one's.
void add_link_caveat(Answer& answer, std::span<const suite::SuiteResults> all);
void add_suite_scaling(Page& page, std::span<const suite::SuiteResults> all);
void add_score(Page& page, const suite::SuiteResults& baseline, const suite::SuiteResults& other,
               double threshold);

void add_link_check(Page& page, const Result& check);
/// The result must have rates.
Figure rates_figure(const Result& result);

/// Whether its launches are enough, and on different days.
bool has_trend(const Platform& platform);
/// Each platform is one point.
void add_trend(Page& page, const std::string& name, std::vector<Platform> points, double threshold);

void add_tuning(Page& page, const std::string& path);

/// What the nodes and the links carry under one placement.
struct Placed {
  std::string placement;
  std::vector<Portion> nodes;
  std::vector<LinkLoad> links{};  ///< empty without a fabric
};

void add_fabric(Page& page, const std::string& name, std::vector<Placed> placements,
                std::vector<std::string> warnings = {});

/// What a page calls it.
std::string platform_title(const Platform& platform);

}  // namespace a2av::page
