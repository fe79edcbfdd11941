#pragma once

#include <span>
#include <string>

#include "analysis/compare/comparison.hpp"
#include "analysis/compare/ranking.hpp"
#include "analysis/compare/whole_job.hpp"
#include "analysis/series/scaling.hpp"

namespace a2av {

struct ComparedPair {
  const Platform& baseline;
  const Platform& other;
  Comparison comparison;
  std::optional<WholeJob> job{};  ///< with --application, or where the baseline is the trace
  bool of_calls = true;           ///< otherwise the job has no all-to-all calls, and there is no comparison
};

struct Comparisons {
  const Platform& baseline;  ///< if the baseline has several rank counts, the least
  std::vector<ComparedPair> pairs{};
  std::vector<ScalingCurve> curves{};
  double threshold = 0;
  std::vector<Ranked> ranking{};
};

struct NamedRatio {
  std::string name;
  std::string weight;
  Ratio ratio;
};

inline constexpr std::size_t max_compared_cases = 12;

/// The costliest cases, a row without figures for any others, and the totals.
std::vector<NamedRatio> named_ratios(const Result& baseline, const Comparison& comparison);

/// Which is faster, and by how much. `speed` is the baseline's time ÷ the other's.
std::string speed_sentence(const std::string& baseline, const std::string& other, double speed,
                           Verdict verdict, double threshold);

/// "a, b and c"
std::string listed(std::vector<std::string> names);
/// The fastest or the members of a tie, where the baseline stands, and the slowest.
std::vector<std::string> ranking_sentences(std::span<const Ranked> ranking);
/// Those, and a table. Empty without a ranking.
std::string ranking_text(std::span<const Ranked> ranking);

/// What a replay needs to do the same work as that result did: its trace and flags.
std::vector<std::string> same_work(const Result& result);
/// What to run to get a verdict.
std::string more_launches_text(const Result& result);
/// The ratio with its interval, and on the platform of capture whether that is agreement.
std::string agreement_text(const Comparison& comparison, const Result& replay);
/// The same as a line, if the two can be compared.
std::string beside_application_text(const Result& application, const Platform& replay);
/// "they agree", "too noisy to tell" and the like.
std::string agreement_word(const Agreement& agreement);

/// "What else differs", below an empty line; or nothing.
std::string differences_text(std::span<const Difference> differences);

std::string comparison_text(const Comparisons& all);
std::string comparison_json(const Comparisons& all);

}  // namespace a2av
