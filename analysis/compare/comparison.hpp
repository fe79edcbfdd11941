#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/case_matching.hpp"
#include "analysis/compare/differences.hpp"
#include "analysis/launches/platform.hpp"
#include "analysis/statistics/estimates.hpp"
#include "analysis/statistics/verdict.hpp"

namespace a2av {

struct CaseRatio {
  Id baseline_case = 0;
  Id other_case = 0;
  Ratio ratio;
};

struct TotalRatio {
  std::string name;  ///< its condition and sweep point
  Ratio ratio;
};

/// A replay that is clearly within this of its application agrees with it.
inline constexpr double agreement_threshold = 0.25;

/// An application beside a replay of its calls.
struct Agreement {
  Estimate ratio;  ///< replay ÷ application
  bool on_platform_of_capture =
      false;  ///< elsewhere the ratio is of the platforms, and nothing is meant to agree
  Verdict verdict = Verdict::inconclusive;
  bool few_probes = false;  ///< they widen the interval more than the launches do
};

struct Comparison {
  Match match = Match::content;
  /// Against an application, transfer is compared. Between replays, time is.
  bool of_transfer = false;
  std::optional<Agreement> agreement;
  bool of_single_launches = false;
  bool predicted = false;  ///< a side is simulated, so the ratios have ranges
  double threshold = usual_threshold;
  /// For a side with several conditions, of which one is compared: the side's name, and the condition's.
  std::vector<std::pair<std::string, std::string>> chosen;
  Ratio total;                     ///< of the first condition, over all its sweep points
  Ratio wait;                      ///< likewise; it has no interval within one launch
  Ratio spent;                     ///< likewise; only where both sides made the same calls
  std::vector<TotalRatio> totals;  ///< per condition and sweep point, where there are several
  std::vector<CaseRatio> cases;
  std::optional<Ratio> slowdowns;   ///< of a sweep over imbalance; see `compare_slowdowns`
  std::optional<Ratio> whole_runs;  ///< where both sides played the same job
  double baseline_share = 0;        ///< of the traffic that was matched
  double other_share = 0;
  bool complete = false;  ///< every launch is, and every case was matched and measured
  /// How the other's ranks, bytes or patterns are not the baseline's. Empty if it is like for like.
  std::vector<std::string> unlike;
  std::vector<Difference> differences;
  std::vector<std::string> warnings;
};

/// Without `match`, content or origin: whichever covers more. Throws an Error if nothing matches.
Comparison compare(const Platform& baseline, const Platform& other, std::optional<Match> match,
                   double threshold);

/// The same, but none if nothing matches.
std::optional<Comparison> try_compare(const Platform& baseline, const Platform& other,
                                      std::optional<Match> match, double threshold = usual_threshold);

/// Of three or more that did the same work as the first.
std::vector<Ranked> platform_ranking(std::span<const Platform> platforms, double threshold);

/// The status of a gate over all that are like for like. Any other, or one that is incomplete, cannot pass.
int gate_status(std::span<const Comparison> comparisons, double limit);

}  // namespace a2av
