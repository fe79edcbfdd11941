#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/case_matching.hpp"
#include "analysis/compare/differences.hpp"
#include "analysis/statistics/estimates.hpp"

namespace a2av {

enum class Verdict { faster, slower, same, inconclusive };

inline constexpr auto verdict_names =
    std::to_array<Named<Verdict>>({{"faster", Verdict::faster},
                                   {"slower", Verdict::slower},
                                   {"same", Verdict::same},
                                   {"inconclusive", Verdict::inconclusive}});

/// The least difference that matters, unless the user says otherwise.
inline constexpr double usual_threshold = 0.05;

/// `slower` and `faster` lie wholly beyond 1 ± `threshold`, and `same` wholly inside.
Verdict verdict_of(const Estimate& ratio, double threshold);

struct Ratio {
  double baseline = unknown;  ///< seconds
  double other = unknown;
  Estimate ratio;
  Verdict verdict = Verdict::inconclusive;
};

struct CaseRatio {
  Id baseline_case = 0;
  Id other_case = 0;
  Ratio ratio;
};

struct TotalRatio {
  std::string name;  ///< its condition and sweep point
  Ratio ratio;
};

struct Comparison {
  Match match = Match::content;
  /// Against an application, transfer is compared. Between replays, time is.
  bool of_transfer = false;
  /// Replay ÷ application, if one side is an application and the other a replay of its calls.
  std::optional<Estimate> agreement;
  Ratio total;                     ///< of the first condition, over all its sweep points
  Ratio wait;                      ///< likewise; it has no interval within one launch
  Ratio spent;                     ///< likewise; only where both sides made the same calls
  std::vector<TotalRatio> totals;  ///< per condition and sweep point, where there are several
  std::vector<CaseRatio> cases;
  double baseline_share = 0;  ///< of the traffic that was matched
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

/// The exit status of `--fail-if-slower` for a ratio of times: 3 if it is clearly past `limit`, 0 if clearly
/// within it, otherwise 4.
int gate_status(const Estimate& ratio, double limit);
/// The same for all that are like for like. Any other, or one that is incomplete, cannot pass.
int gate_status(std::span<const Comparison> comparisons, double limit);
/// What two of those statuses come to together.
inline int worse_status(int a, int b) { return a == 3 || b == 3 ? 3 : std::max(a, b); }

}  // namespace a2av
