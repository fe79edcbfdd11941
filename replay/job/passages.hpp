#pragma once

#include <functional>

#include "analysis/compare/whole_job.hpp"
#include "replay/job/script.hpp"

namespace a2av::replay {

/// The timed part of a passage. All processes have the same, but for `own_s`.
struct Played {
  double own_s = 0;
  double bytes = 0;                           ///< between ranks
  std::array<double, played_parts> in_mpi{};  ///< the mean over the ranks
};

/// How the choice of passages reaches the ranks. All are collective, and none needs MPI in a test.
struct JobHooks {
  /// An untimed passage has no computing, and checks every byte.
  std::function<Played(Id condition, const Passage&, bool timed)> play;
  /// The series of the process whose `total` is largest.
  std::function<std::vector<double>(double total, std::vector<double> series)> of_slowest;
  std::function<double()> time_left;
};

struct JobOptions {
  double compute_ratio = 1;
  std::optional<std::uint64_t> passes{};
  std::uint64_t seed = 1;
};

struct JobFacts {
  JobTotals totals;
  std::span<const ExcerptBounds> excerpts;
  Prices prices;
  Rank ranks = 0;
  Id conditions = 1;
};

/// The largest message from which `Prices::byte` is taken.
inline constexpr int priced_bytes = 4 << 20;

/// In passages, a message or a collective's block is cut to this, so that no single one uses up the time. The
/// estimate adds the other bytes at their price.
Bytes most_bytes_played(const JobFacts& facts, const JobOptions& options, double left_s);

/// Plays the whole run under each condition in turn, or else passages from across it. It has no runs if the
/// time ran out.
WholeRun play_job(const JobFacts& facts, const JobOptions& options, const JobHooks& hooks);

}  // namespace a2av::replay
