#pragma once

#include "core/result_format/result.hpp"
#include "core/trace/rest_steps.hpp"
#include "model/predict/prediction.hpp"

namespace a2av::model {

/// A trace's rest, ready to be predicted under several placements. The trace must have a rest.
class RestModel {
 public:
  RestModel(const Trace& trace, Collectives rules);

  /// Of one prediction, as `Scenario::work` counts it.
  [[nodiscard]] double work(const std::vector<HostId>& hosts, const Wiring& wiring,
                            const Library& library) const;
  /// Per parameter set, what one turn of each step takes.
  [[nodiscard]] std::vector<std::vector<double>> seconds(const std::vector<HostId>& hosts,
                                                         const Wiring& wiring,
                                                         const ParameterSets& platform) const;
  /// The one that has the collectives of that size, if any.
  [[nodiscard]] Id step_of(RestFunction function, Id group, Bytes bytes) const {
    const auto found = step_ids_.find({function, group, rest_size_class(bytes)});
    return found == step_ids_.end() ? no_id : found->second;
  }
  /// Per parameter set.
  [[nodiscard]] std::vector<double> totals(const std::vector<HostId>& hosts, const Wiring& wiring,
                                           const ParameterSets& platform) const;
  [[nodiscard]] RestResult result(const std::string& placement, const std::vector<HostId>& hosts,
                                  const Wiring& wiring, const ParameterSets& platform) const;

 private:
  /// What the step takes beside its patterns' `seconds`.
  [[nodiscard]] double completed(Id step, double seconds, const std::vector<HostId>& hosts,
                                 const Parameters& parameters) const;

  const Rest& rest_;
  std::vector<RestStep> steps_;
  std::map<std::tuple<RestFunction, Id, std::uint8_t>, Id> step_ids_;
  Trace patterns_;                           ///< a call of each
  std::vector<std::pair<Id, double>> uses_;  ///< per pattern: its step, and how often a turn of that sends it
  std::vector<CallKind> kinds_;
  std::vector<double> copied_;  ///< per step, by a rank
};

}  // namespace a2av::model
