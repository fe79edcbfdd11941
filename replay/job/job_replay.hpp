#pragma once

#include "analysis/experiments/design.hpp"
#include "replay/job/passages.hpp"
#include "replay/run/workers.hpp"

namespace a2av::replay {

/// The replay of the whole job. Only process 0 has the trace, the design and the result.
class JobReplay {
 public:
  /// On process 0. If the job cannot be played, the result says why.
  void plan(const Workload& workload, const Design& design, Result& result);
  /// Collective. Whether there is a plan.
  [[nodiscard]] bool agree_to_play() const;
  /// Collective. It ends by `deadline_ns`, and returns false on process 0 if that was too soon.
  bool play(const JobOptions& options, std::int64_t deadline_ns, Workers& workers, const Machine& machine,
            const Memories& memories);

 private:
  const Design* design_ = nullptr;
  Result* result_ = nullptr;
  std::optional<JobPlans> plans_;
  std::vector<Condition> conditions_;  ///< one for each exchange and placement
  Trace summary_;                      ///< only the rest and the ranks' runs
};

}  // namespace a2av::replay
