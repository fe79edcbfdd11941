#pragma once

#include "analysis/profile/cost.hpp"
#include "tools/launch/queue.hpp"
#include "tools/tuning/search.hpp"

namespace a2av::tuning {

struct TuneOptions {
  std::string trace;
  std::vector<std::string> launcher;
  std::string work_folder;  ///< which all hosts share
  launch::TimeLimit limit{300};
  bool rescale = false;
  Rank cpus_per_rank = 1;
  /// Only the calls of this pattern, and of this site, are tuned.
  std::optional<std::uint64_t> pattern{};
  std::optional<std::uint64_t> site{};
};

/// All that `a2av tune` has to say.
struct Tuning {
  TuneOptions options;
  Result launched{};  ///< the first replay
  bool of_transfer = true;
  bool all_blocking = true;  ///< other calls have no transfer apart from their waiting
  bool collectives = false;  ///< the trace has calls that only `a2av capture --collectives` records
  Cost cost{};               ///< in the application
  std::vector<Candidate> candidates{};
  Values read_backs{};  ///< by candidate
  std::string
      device{};  ///< the GPU's kind, if the application's buffers were on one that the replay cannot use
  Search search{};
  Estimate job_ratio{};  ///< the replayed whole job with the finalist ÷ without, if the trace has a timeline
  std::string part{};    ///< which calls were tuned, unless all were
  /// A setting for page faults outside the calls, where no replay can judge it; and the most that they cost.
  std::optional<Candidate> unproven{};
  double paging_share = 0;

  [[nodiscard]] std::vector<Candidate> candidates_in(const Choice& choice) const;
  /// "a + b"
  [[nodiscard]] std::string name_of(const Choice& choice) const;
  [[nodiscard]] bool slows_the_job() const {
    return job_ratio.value > 1 + least_gain || job_ratio.low > 1.01;
  }
  [[nodiscard]] bool sets() const { return search.helps() && !slows_the_job(); }
  /// What is set. Nothing, unless the gain is clear.
  [[nodiscard]] std::vector<Candidate> chosen() const {
    return candidates_in(sets() ? search.finalist : Choice());
  }
  /// Of the settings, and so 1 if there are none.
  [[nodiscard]] Estimate predicted_ratio() const { return sets() ? search.ratio : Estimate{1, 1, 1}; }
  /// Without a timeline, it assumes that nothing but the calls' transfer changes. Unknown without the
  /// application's own times.
  [[nodiscard]] double predicted_run_ratio() const {
    if (sets() && !std::isnan(job_ratio.value)) return job_ratio.value;
    return cost.shared_cores ? unknown : 1 - (1 - predicted_ratio().value) * cost.transfer() / cost.run;
  }
};

Tuning tune(const TuneOptions& options);

}  // namespace a2av::tuning
