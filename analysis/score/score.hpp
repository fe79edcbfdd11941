#pragma once

#include <string>
#include <vector>

#include "analysis/compare/comparison.hpp"
#include "analysis/score/suite_results.hpp"

namespace a2av::suite {

/// Baseline time ÷ other time, so above 1 is faster.
struct Speed {
  Estimate value;
  Verdict verdict = Verdict::inconclusive;
};

struct EntryScore {
  std::string member;
  Rank ranks = 0;
  double weight = 0;  ///< its share of the score
  double baseline_s = unknown;
  double other_s = unknown;
  Speed speed{};  ///< unknown if either side has a problem with this entry
};

struct Score {
  std::string path;
  Speed speed;  ///< unknown if there are problems
  std::vector<EntryScore> entries;
  std::vector<std::string> problems;  ///< of either side: where it did not run the suite as it was sent
  std::vector<Difference> differences;
  std::optional<Difference> links;  ///< the first of those, if the links' rates differ
  std::vector<std::string> warnings;

  [[nodiscard]] bool valid() const { return problems.empty(); }
  [[nodiscard]] std::string_view verdict() const {
    return valid() ? name_in(verdict_names, speed.verdict) : "invalid";
  }
  /// As for `compare --fail-if-slower`.
  [[nodiscard]] int gate_status(double limit) const;
};

struct Scores {
  Manifest sent;  ///< what a kit leaves open, or everything if there is none, is as the baseline ran it
  std::string baseline;
  double threshold = 0;
  std::vector<Score> sides{};
  std::vector<Ranked> ranking{};
};

/// The first is the baseline. `kit` may be null.
Scores scores_of(std::span<const SuiteResults> all, const Manifest* kit, double threshold);

}  // namespace a2av::suite
