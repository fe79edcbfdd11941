#pragma once

#include <map>

#include "model/engine/job_engine.hpp"
#include "model/predict/rest.hpp"

namespace a2av::model {

/// How a job's computing differs from the recorded.
struct Computing {
  double ratio = 1;
  bool evened = false;  ///< before each site, all ranks that have it compute equally long
};

struct JobPrediction {
  std::vector<double> runs;  ///< per parameter set
  Estimate seconds{};
  std::array<double, played_parts> in_mpi{};  ///< of the best set: the mean over the ranks
};

/// A trace's timeline, ready to be run under several conditions.
class JobModel {
 public:
  /// The trace and the kinds must outlive it. Throws an Unplayable.
  JobModel(const Trace& trace, std::span<const CallKind> kinds, Collectives rules);

  /// `calls` are the trace's all-to-all calls in that setting. It leaves out the last parameter sets if
  /// `runs` such predictions would take too long.
  [[nodiscard]] JobPrediction predict(const Setting& setting, const ParameterSets& platform,
                                      const Prediction& calls, Computing computing, std::size_t runs) const;

  [[nodiscard]] double share_of_run() const { return share_of_run_; }

 private:
  struct Part {
    LinkedExcerpt linked;
    double stands_for = 0;  ///< seconds of the recorded run
  };

  void link_excerpts();
  [[nodiscard]] std::vector<std::vector<float>> ratios_for(Computing computing) const;
  [[nodiscard]] std::vector<SimulatedRank> run(const JobSetting& setting, const Parameters& parameters) const;

  const Trace& trace_;
  const Timeline& timeline_;
  RestModel rest_;
  std::vector<Id> kind_of_call_;
  std::vector<Id> group_of_communicator_;  ///< among the rest's
  std::vector<Part> parts_;
  double share_of_run_ = 0;
  double steps_ = 0;
  std::vector<std::vector<float>> computing_;  ///< per rank and site, in the parts
};

}  // namespace a2av::model
