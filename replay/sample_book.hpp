#pragma once

#include <span>
#include <vector>

#include "analysis/result.hpp"
#include "replay/task.hpp"

namespace a2av::replay {

/// An interval is tight when it reaches no further than this from the median, as a fraction of it.
inline constexpr double tight_reach = 0.02;

/// The samples of one case, as they come.
class CaseSamples {
 public:
  /// The first call is kept apart. Other calls of the trial count only as long as there is nothing better.
  void add_trial(const Measured& call, bool comparable);
  void add(const Measured& call, std::size_t round);

  [[nodiscard]] bool tried() const { return !std::isnan(first_); }
  [[nodiscard]] std::uint64_t kept() const { return kept_; }
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }
  [[nodiscard]] double first() const { return first_; }
  [[nodiscard]] Rounds rounds() const;
  /// From the medians of its rounds. Call it between rounds.
  [[nodiscard]] Estimate estimate();

 private:
  double first_ = unknown;
  std::vector<CallTimes> trial_;
  Rounds rounds_;
  std::vector<double> round_medians_;
  std::size_t last_round_ = SIZE_MAX;
  std::uint64_t kept_ = 0;
  std::uint64_t dropped_ = 0;
};

/// How far the interval reaches from the figure, in its unit; infinite if there is none.
double reach_of(const Estimate& estimate);

}  // namespace a2av::replay
