#pragma once

#include <span>
#include <vector>

#include "core/base/random.hpp"
#include "core/trace/cohorts.hpp"

namespace a2av::replay {

/// A few calls that follow each other, in whole epochs.
struct Stretch {
  Id first = 0;
  Id count = 0;
  double weight = 0;  ///< how many like it it stands for
  /// It was far slower than its like in the application, and is drawn more often for that. So it says nothing
  /// of a median.
  bool outlier = false;
};

/// Chooses calls from across a whole trace, each with a chance that follows its likely cost. Nothing that is
/// measured in the replay has any say.
class Draw {
 public:
  Draw(const Trace& trace, std::span<const CallKind> kinds, std::span<const Id> epochs);

  /// In the trace's order. Their weighted sum estimates each sweep point without bias.
  [[nodiscard]] std::vector<Stretch> next_round(Random& random) const;

  /// Calls of a cohort, evenly spread over the run. They repeat where it has too few.
  [[nodiscard]] std::span<const Stretch> examples_of(Id cohort) const { return examples_[cohort]; }
  [[nodiscard]] const Cohorts& cohorts() const { return cohorts_; }

  static constexpr std::size_t examples = 6;

 private:
  /// All stretches of one sweep point, with like ones side by side. Their weights are running sums of sizes.
  using PointStretches = std::vector<Stretch>;

  Cohorts cohorts_;
  std::vector<PointStretches> of_points_;
  std::vector<std::vector<Stretch>> examples_;
};

}  // namespace a2av::replay
