#include "model/predict/rest.hpp"

#include "core/trace/rest_patterns.hpp"
#include "model/engine/even_call.hpp"

namespace a2av::model {
namespace {

/// Of messages, the senders; of collectives, the largest group.
Rank ranks_in(const RestStep& step, const Rest& rest) {
  Rank ranks = 0;
  for (std::size_t i = 0; i < step.cells.size(); ++i)
    ranks += i == 0 || step.cells[i].src != step.cells[i - 1].src ? 1 : 0;
  for (const RestCollective& part : step.parts)
    ranks = std::max(ranks, static_cast<Rank>(rest.groups[part.group].size()));
  return ranks;
}

}  // namespace

RestModel::RestModel(const Trace& trace, Collectives rules)
    : rest_(*trace.rest), steps_(rest_steps(rest_, trace.ranks)), patterns_(blank_trace(trace.ranks)) {
  for (Id step = 0; step < steps_.size(); ++step) {
    for (const RestCollective& part : steps_[step].parts)
      step_ids_.emplace(std::tuple(part.function, part.group, rest_size_class(part.bytes / part.calls)),
                        step);
    CollectiveRounds rounds = patterns_of(steps_[step], rest_, rules);
    copied_.push_back(rounds.copied);
    for (auto& [cells, weight, on_device] : rounds.patterns) {
      add_sparse_calls(patterns_, std::move(cells), 1);
      uses_.emplace_back(step, weight);
    }
  }
  kinds_ = kinds_of(patterns_);
}

double RestModel::work(const std::vector<HostId>& hosts, const Wiring& wiring, const Library& library) const {
  return Scenario(patterns_, kinds_, {hosts, &wiring}).least_work(library);
}

/// A few shifts show what a fabric does to MPI_Alltoall, but not what so many partners do.
double RestModel::completed(Id step, double seconds, const std::vector<HostId>& hosts,
                            const Parameters& parameters) const {
  const RestStep& own = steps_[step];
  if (own.parts.empty()) return seconds;
  const Group& group = rest_.groups[own.parts[0].group];
  const auto beside_first = [&](const Group& ranks) {
    return static_cast<Rank>(
        std::ranges::count(ranks, hosts[group[0]], [&](Rank rank) { return hosts[rank]; }));
  };
  EvenLayout layout{static_cast<Rank>(group.size()), beside_first(group)};
  for (const RestCollective& part : own.parts) layout.on_node += beside_first(rest_.groups[part.group]);
  seconds += seconds_of({{}, copied_[step], layout.on_node}, parameters) - parameters.call_time;
  const auto steps = own.function == RestFunction::alltoall
                         ? all_to_all_steps(parameters.library, layout.ranks, own.mean_bytes())
                         : std::nullopt;
  if (steps) {
    const double direct = seconds_of(direct_call(layout, own.mean_bytes(), *steps), parameters);
    seconds = steps->steps.window == 1 || own.mean_bytes() > parameters.library.eager.usual
                  ? std::max(seconds, direct)
                  : direct;
  }
  return seconds *
         parameters.factor_on(short_name(own.function), own.mean_bytes(), layout.ranks / layout.together);
}

std::vector<std::vector<double>> RestModel::seconds(const std::vector<HostId>& hosts, const Wiring& wiring,
                                                    const ParameterSets& platform) const {
  if (kinds_.empty()) return {1 + platform.alternatives.size(), std::vector<double>(steps_.size())};
  std::vector<std::vector<double>> all;
  for (const std::vector<CallTimes>& set :
       predict(Scenario(patterns_, kinds_, {hosts, &wiring}), platform, true).sets) {
    const Parameters& parameters = all.empty() ? platform.best : platform.alternatives[all.size() - 1];
    std::vector<double>& row = all.emplace_back(steps_.size(), parameters.call_time);
    for (Id kind = 0; kind < kinds_.size(); ++kind) {
      const auto [step, weight] = uses_[kinds_[kind].pattern];
      row[step] += weight * std::max(0.0, set[kind].time - parameters.call_time);
    }
    for (Id step = 0; step < steps_.size(); ++step) row[step] = completed(step, row[step], hosts, parameters);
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
  const std::vector<std::vector<double>> sets = seconds(hosts, wiring, used);
  const auto total = [&](RestClass rest_class) {
    std::vector<double> totals(sets.size());
    for (std::size_t set = 0; set < sets.size(); ++set) {
      for (Id id = 0; id < steps_.size(); ++id)
        totals[set] += class_of(steps_[id].function) == rest_class
                           ? static_cast<double>(steps_[id].weight) * sets[set][id]
                           : 0;
    }
    return range_of(totals, used.error);
  };
  RestResult result{placement, total(RestClass::point_to_point), total(RestClass::collectives)};
  for (Id id = 0; const RestStep& step : steps_)
    result.cases.push_back({std::string(function_name(step.function)), ranks_in(step, rest_),
                            step.mean_bytes(), step.weight, sets[0][id++]});
  std::ranges::stable_sort(result.cases, std::greater(), [](const RestCase& each) {
    return static_cast<double>(each.weight) * each.seconds;
  });
  return result;
}

}  // namespace a2av::model
