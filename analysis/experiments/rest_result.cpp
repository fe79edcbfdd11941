#include "analysis/experiments/rest_result.hpp"

#include <algorithm>

namespace a2av {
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

RestResult rest_result(const std::string& placement, const Rest& rest, std::span<const RestStep> steps,
                       std::span<const std::vector<double>> seconds,
                       const std::function<Estimate(std::vector<double>)>& estimate) {
  const auto total = [&](RestClass rest_class) {
    std::vector<double> totals;
    for (const std::vector<double>& row : seconds) {
      double& sum = totals.emplace_back();
      for (std::size_t id = 0; id < steps.size(); ++id)
        sum +=
            class_of(steps[id].function) == rest_class ? static_cast<double>(steps[id].weight) * row[id] : 0;
    }
    return totals[0] == 0 ? Estimate{0, 0, 0} : estimate(std::move(totals));
  };
  RestResult result{placement, total(RestClass::point_to_point), total(RestClass::collectives)};
  for (std::size_t id = 0; id < steps.size(); ++id) {
    std::vector<double> series;
    for (const std::vector<double>& row : seconds) series.push_back(row[id]);
    result.cases.push_back({std::string(function_name(steps[id].function)), ranks_in(steps[id], rest),
                            steps[id].mean_bytes(), steps[id].weight, estimate(std::move(series)).value});
  }
  std::ranges::stable_sort(result.cases, std::greater(), [](const RestCase& each) {
    return static_cast<double>(each.weight) * each.seconds;
  });
  return result;
}

}  // namespace a2av
