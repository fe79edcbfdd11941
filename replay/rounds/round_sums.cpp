#include "replay/rounds/round_sums.hpp"

#include <algorithm>
#include <numeric>

namespace a2av::replay {
namespace {

double average(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

RoundSums::RoundSums(std::span<const Condition> conditions, Id points)
    : conditions_(conditions), points_(points), accounts_(points * conditions.size()) {}

void RoundSums::add(const Task& task, OwnCost cost) {
  if (task.weight == 0) return;
  Account& account = accounts_[task.point * conditions_.size() + task.condition]
                              [task.type == Task::Type::repeat_kind ? task.first : no_id];
  account.resize(task.round);
  account.back().spent += task.weight * cost.spent;
  account.back().transfer += task.weight * cost.transfer;
}

std::vector<double> RoundSums::series(Id point, Id condition, Id rounds, double OwnCost::*field) const {
  const auto& accounts = accounts_[point * conditions_.size() + condition];
  std::size_t longest = 0;
  for (const auto& [kind, account] : accounts) longest = std::max(longest, account.size());
  std::vector<double> all(std::min<std::size_t>(longest, rounds));
  double means = 0;
  for (const auto& [kind, account] : accounts) {
    const std::size_t own = std::min(account.size(), all.size());
    double mean = 0;
    for (std::size_t round = 0; round < own; ++round)
      mean += account[round].*field / static_cast<double>(own);
    // Scaled so that a kind with fewer rounds adds as much doubt to the mean of all as its own mean has.
    for (std::size_t round = 0; round < own; ++round)
      all[round] +=
          (account[round].*field - mean) * static_cast<double>(all.size()) / static_cast<double>(own);
    means += mean;
  }
  for (double& round : all) round += means;
  return all;
}

std::vector<double> RoundSums::series(Id condition, Id rounds, double OwnCost::*field) const {
  std::vector<double> all = series(0, condition, rounds, field);
  for (Id point = 1; point < points_; ++point) {
    const std::vector<double> more = series(point, condition, rounds, field);
    all.resize(std::min(all.size(), more.size()));
    for (std::size_t round = 0; round < all.size(); ++round) all[round] += more[round];
  }
  return all;
}

OwnCost RoundSums::mean(Id condition, Id rounds) const {
  return {average(series(condition, rounds, &OwnCost::spent)),
          average(series(condition, rounds, &OwnCost::transfer))};
}

RoundEstimates RoundSums::estimates(Id rounds, const TakeLargest& take_largest) const {
  std::vector<Series> spent;
  std::vector<double> transfers;
  for (Id point = 0; point < points_; ++point) {
    for (Id condition = 0; condition < conditions_.size(); ++condition) {
      spent.push_back(series(point, condition, rounds, &OwnCost::spent));
      transfers.push_back(average(series(point, condition, rounds, &OwnCost::transfer)));
    }
  }
  std::vector<std::pair<Series, Series>> pairs(conditions_.size());
  for (Id id = 0; const Condition& condition : conditions_) {
    const auto field = condition.is_part() ? &OwnCost::transfer : &OwnCost::spent;
    if (condition.against != no_id)
      pairs[id] = {series(condition.against, rounds, field), series(id, rounds, field)};
    ++id;
  }

  take_largest(transfers);
  RoundEstimates estimates{{}, paired_ratios(pairs, take_largest)};
  for (const Estimate& time : largest_means(spent, take_largest))
    estimates.spent.push_back({time, std::isnan(time.value) ? unknown : transfers[estimates.spent.size()]});
  return estimates;
}

}  // namespace a2av::replay
