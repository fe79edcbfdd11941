#include "replay/sampling/ledger.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "analysis/statistics/estimates.hpp"

namespace a2av::replay {
namespace {

/// Rounds that follow each other share the machine's moods, so they are judged in at most this many batches.
constexpr std::size_t batches_for_mean = 20;
/// Pairing takes those moods out, and a median needs batches that are short enough to escape most stalls.
constexpr std::size_t batches_for_ratio = 100;

double average(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::vector<double> batch_means(std::span<const double> rounds, std::size_t most) {
  const std::size_t count = std::min(rounds.size(), most);
  std::vector<double> means;
  for (std::size_t batch = 0; batch < count; ++batch) {
    const std::size_t first = batch * rounds.size() / count;
    means.push_back(average(rounds.subspan(first, (batch + 1) * rounds.size() / count - first)));
  }
  return means;
}

/// What the rank typically spent before the change; the same after it; and the first times the paired ratio.
std::array<Estimate, 3> before_and_after(std::span<const double> before, std::span<const double> after) {
  const std::size_t rounds = std::min(before.size(), after.size());
  const std::vector<double> theirs = batch_means(before.first(rounds), batches_for_ratio);
  const std::vector<double> ours = batch_means(after.first(rounds), batches_for_ratio);
  const double typical = median(theirs);
  if (typical <= 0) return {{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}};
  std::vector<double> ratios;
  for (std::size_t i = 0; i < ours.size(); ++i)
    ratios.push_back(theirs[i] > 0 ? ours[i] / theirs[i] : unknown);
  const Estimate ratio = estimate_median(std::move(ratios));
  return {estimate_median(theirs), estimate_median(ours),
          Estimate{typical * ratio.value, typical * ratio.low, typical * ratio.high}};
}

/// Pairing hurts where the ranks take turns to be held up: each one's ratios then scatter, though the slowest
/// rank's time does not. The unpaired interval joins the far ends of two, and so errs on the wide side.
Estimate narrower_ratio(const Estimate& before, const Estimate& after, const Estimate& paired) {
  const Estimate with{paired.value / before.value, paired.low / before.value, paired.high / before.value};
  const Estimate without{after.value / before.value, after.low / before.high, after.high / before.low};
  return without.high - without.low < with.high - with.low ? without : with;
}

}  // namespace

Ledger::Ledger(std::span<const Condition> conditions, Id points)
    : conditions_(conditions), points_(points), accounts_(points * conditions.size()) {}

void Ledger::add(const Task& task, OwnCost cost) {
  if (task.weight == 0) return;
  Account& account = accounts_[task.point * conditions_.size() + task.condition]
                              [task.type == Task::Type::repeat_kind ? task.first : no_id];
  account.resize(task.round);
  account.back().spent += task.weight * cost.spent;
  account.back().transfer += task.weight * cost.transfer;
}

std::vector<double> Ledger::series(Id point, Id condition, Id rounds, double OwnCost::*field) const {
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

std::vector<double> Ledger::series(Id condition, Id rounds, double OwnCost::*field) const {
  std::vector<double> all = series(0, condition, rounds, field);
  for (Id point = 1; point < points_; ++point) {
    const std::vector<double> more = series(point, condition, rounds, field);
    all.resize(std::min(all.size(), more.size()));
    for (std::size_t round = 0; round < all.size(); ++round) all[round] += more[round];
  }
  return all;
}

OwnCost Ledger::mean(Id condition, Id rounds) const {
  return {average(series(condition, rounds, &OwnCost::spent)),
          average(series(condition, rounds, &OwnCost::transfer))};
}

std::vector<double> Ledger::figures(Id rounds) const {
  std::vector<double> figures;
  for (Id point = 0; point < points_; ++point) {
    for (Id condition = 0; condition < conditions_.size(); ++condition) {
      const std::vector<double> spent = series(point, condition, rounds, &OwnCost::spent);
      const Estimate batched = estimate_mean(batch_means(spent, batches_for_mean));
      // The batches differ in length by a round.
      const double scale = batched.value > 0 ? average(spent) / batched.value : 1;
      figures.insert(figures.end(), {scale * batched.value, scale * batched.low, scale * batched.high,
                                     average(series(point, condition, rounds, &OwnCost::transfer))});
    }
  }
  for (Id id = 0; id < conditions_.size(); ++id) {
    const Condition& condition = conditions_[id];
    if (condition.against == no_id) continue;
    const auto field = condition.is_part() ? &OwnCost::transfer : &OwnCost::spent;
    for (const Estimate& each :
         before_and_after(series(condition.against, rounds, field), series(id, rounds, field)))
      figures.insert(figures.end(), {each.value, each.low, each.high});
  }
  // What one rank does not know, the largest of all must not hide.
  std::ranges::replace_if(
      figures, [](double figure) { return std::isnan(figure); }, INFINITY);
  return figures;
}

Standings Ledger::standings_from(std::span<const double> largest) const {
  const auto next = [&largest] {
    const double figure = largest.front();
    largest = largest.subspan(1);
    return std::isfinite(figure) ? figure : unknown;
  };
  const auto next_estimate = [&] { return Estimate{next(), next(), next()}; };
  Standings standings;
  while (standings.spent.size() < accounts_.size()) standings.spent.push_back({next_estimate(), next()});
  for (const Condition& condition : conditions_) {
    Estimate& ratio = standings.ratios.emplace_back();
    if (condition.against == no_id) continue;
    const auto [before, after, paired] = std::array{next_estimate(), next_estimate(), next_estimate()};
    if (before.value > 0) ratio = narrower_ratio(before, after, paired);
  }
  return standings;
}

}  // namespace a2av::replay
