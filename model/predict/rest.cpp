#include "model/predict/rest.hpp"

#include "analysis/experiments/rest_result.hpp"
#include "core/trace/rest_patterns.hpp"

namespace a2av::model {

RestModel::RestModel(const Trace& trace)
    : rest_(*trace.rest), steps_(rest_steps(rest_, trace.ranks)), patterns_(blank_trace(trace.ranks)) {
  for (Id step = 0; step < steps_.size(); ++step) {
    for (auto& [cells, weight, on_device] : patterns_of(steps_[step], rest_)) {
      add_sparse_calls(patterns_, std::move(cells), 1);
      uses_.emplace_back(step, weight);
    }
  }
  kinds_ = kinds_of(patterns_);
}

double RestModel::work(const std::vector<HostId>& hosts, const Wiring& wiring, const Library& library) const {
  return Scenario(patterns_, kinds_, {hosts, &wiring}).least_work(library);
}

std::vector<std::vector<double>> RestModel::seconds(const std::vector<HostId>& hosts, const Wiring& wiring,
                                                    const ParameterSets& platform) const {
  std::vector<std::vector<double>> all;
  for (const std::vector<CallTimes>& set :
       predict(Scenario(patterns_, kinds_, {hosts, &wiring}), platform, true).sets) {
    std::vector<double>& row = all.emplace_back(steps_.size());
    for (Id kind = 0; kind < kinds_.size(); ++kind) {
      const auto [step, weight] = uses_[kinds_[kind].pattern];
      row[step] += weight * set[kind].time;
    }
  }
  return all;
}

std::vector<double> RestModel::totals(const std::vector<HostId>& hosts, const Wiring& wiring,
                                      const ParameterSets& platform) const {
  std::vector<double> sums;
  for (const std::vector<double>& row : seconds(hosts, wiring, platform)) {
    double& sum = sums.emplace_back();
    for (Id step = 0; step < steps_.size(); ++step)
      sum += static_cast<double>(steps_[step].weight) * row[step];
  }
  return sums;
}

RestResult RestModel::result(const std::string& placement, const std::vector<HostId>& hosts,
                             const Wiring& wiring, const ParameterSets& platform) const {
  const ParameterSets used = affordable(platform, work(hosts, wiring, platform.best.library));
  return rest_result(placement, rest_, steps_, seconds(hosts, wiring, used),
                     [&](const std::vector<double>& figures) { return range_of(figures, used); });
}

}  // namespace a2av::model
