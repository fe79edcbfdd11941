#pragma once

#include <vector>

#include "core/result_format/result.hpp"
#include "replay/rounds/start_rule.hpp"

namespace a2av::replay {

/// An interval is tight when it reaches no further than this from the median, as a fraction of it.
inline constexpr double tight_reach = 0.02;

/// The samples of one case, as they come.
class CaseSamples {
 public:
  /// The first call is kept apart. Other calls of the trial count only as long as there is nothing better.
  void add_trial(const Measured& call, bool comparable);
  /// So does a call whose start was missed.
  void add(const Measured& call, std::size_t round);

  [[nodiscard]] bool tried() const { return !std::isnan(first_); }
  [[nodiscard]] std::uint64_t kept() const { return kept_; }
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }
  /// From the medians of its rounds. Call it between rounds.
  [[nodiscard]] Estimate estimate();

  /// Fills in the case's figures, and returns the samples that they rest on. The interval reaches down by as
  /// much as skew may have added. Transfer is known only for `blocking` calls.
  Rounds summarise(Case& entry, bool blocking, double clock_error) const;

 private:
  double first_ = unknown;
  std::vector<Measured> trial_;
  std::vector<Measured> missed_;
  Rounds rounds_;
  std::vector<double> doubts_;  ///< per kept sample
  std::vector<double> round_medians_;
  std::size_t last_round_ = SIZE_MAX;
  std::uint64_t kept_ = 0;
  std::uint64_t dropped_ = 0;
};

/// How far the interval reaches from the figure, in its unit; infinite if there is none.
double reach_of(const Estimate& estimate);
/// How much further it could reach and still be tight. Sampling stops once that is not negative.
inline double slack_of(const Estimate& estimate) { return tight_reach * estimate.value - reach_of(estimate); }

}  // namespace a2av::replay
