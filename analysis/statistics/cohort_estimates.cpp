#include "analysis/statistics/cohort_estimates.hpp"

#include <map>

#include "analysis/statistics/estimates.hpp"

namespace a2av {
namespace {

struct CohortSamples {
  std::vector<double> time;
  std::vector<double> transfer;
  std::vector<double> wait;
  std::vector<double> first;
  std::vector<Case*> wanting;
};

Estimate mean_of_known(std::vector<double>& values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return estimate_mean(values);
}

void lend(const Estimate& cohort, bool measured, Estimate& own) {
  if (!measured) own = cohort;
  if (measured && !std::isnan(cohort.low) && cohort.value > 0)
    own = {own.value, own.value * cohort.low / cohort.value, own.value * cohort.high / cohort.value};
}

}  // namespace

void estimate_from_cohorts(std::span<Case> cases) {
  std::map<std::pair<Id, Id>, CohortSamples> cohorts;
  for (Case& entry : cases) {
    CohortSamples& cohort = cohorts[{entry.cohort, entry.condition}];
    if (!entry.has_own_interval()) cohort.wanting.push_back(&entry);
    if (!std::isnan(entry.first)) cohort.first.push_back(entry.first);
    if (entry.samples == 0) continue;
    cohort.time.push_back(entry.time.value);
    cohort.transfer.push_back(entry.transfer.value);
    cohort.wait.push_back(entry.wait);
  }
  for (auto& [key, cohort] : cohorts) {
    // Time may have run out before any call of a light cohort was drawn. Its trial is then all there is.
    const Estimate time = mean_of_known(cohort.time.empty() ? cohort.first : cohort.time);
    const Estimate transfer = mean_of_known(cohort.transfer);
    const double wait = mean_of_known(cohort.wait).value;
    for (Case* entry : cohort.wanting) {
      lend(time, entry->samples > 0, entry->time);
      lend(transfer, entry->samples > 0, entry->transfer);
      if (entry->samples == 0) entry->wait = wait;
    }
  }
}

}  // namespace a2av
