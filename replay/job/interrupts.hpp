#pragma once

#include "core/trace/linked_steps.hpp"

namespace a2av::replay {

/// A capture takes the kernel's work on packets for computing, wherever it interrupts that. The replay meets
/// its own platform's, so the capture's must go.
///
/// A capture knows only each rank's sum. That is shared out by bytes among what passed between hosts, and
/// evenly over the time for which each was under way.
class Interrupts {
 public:
  /// Over the ranks, of their computing in the whole run.
  struct Totals {
    double mean_taken_s = 0;
    double most_taken_s = 0;
    double most_left_s = 0;  ///< that could have been interrupts too
  };

  /// The trace must outlive it.
  explicit Interrupts(const Trace& trace);

  /// It shortens the steps' computing, and so moves their entries.
  void take_off(const Excerpt& excerpt, LinkedExcerpt& linked);
  /// Once all excerpts have been seen.
  [[nodiscard]] Totals totals() const;

 private:
  struct OfRank {
    double taken_s = 0;
    double left_s = 0;
  };

  [[nodiscard]] double bytes_between_hosts(Rank rank, const Step& step) const;

  const Trace& trace_;
  std::vector<OfRank> ranks_;             ///< empty if there is nothing to take off
  std::vector<double> bytes_of_pattern_;  ///< that a member sends and receives, on average
};

}  // namespace a2av::replay
