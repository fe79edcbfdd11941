#include "analysis/statistics/largest_rank.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "analysis/statistics/estimates.hpp"

namespace a2av {
namespace {

constexpr std::size_t batches_for_mean = 20;
/// Pairing takes the moods out, and a median needs batches that are short enough to escape most stalls.
constexpr std::size_t batches_for_ratio = 100;

double average(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) /
         std::max(1.0, static_cast<double>(values.size()));
}

Series batch_means(std::span<const double> rounds, std::size_t most) {
  const std::size_t count = std::min(rounds.size(), most);
  Series means;
  for (std::size_t batch = 0; batch < count; ++batch) {
    const std::size_t first = batch * rounds.size() / count;
    means.push_back(average(rounds.subspan(first, (batch + 1) * rounds.size() / count - first)));
  }
  return means;
}

}  // namespace

std::vector<Estimate> largest_means(const std::vector<Series>& series, const TakeLargest& take_largest) {
  // Per series: the sum of its even batches, that of its odd ones, and its mean.
  std::vector<double> own;
  std::vector<Series> batches;
  for (const Series& rounds : series) {
    std::array<double, 3> sums{0, 0, average(rounds)};
    for (std::size_t batch = 0;
         const double mean : batches.emplace_back(batch_means(rounds, batches_for_mean)))
      sums[batch++ % 2] += mean;
    own.insert(own.end(), sums.begin(), sums.end());
  }
  std::vector<double> largest = own;
  take_largest(largest);

  // Per series: the batches of the ranks that lead in the other half, and then those of the one that leads in
  // all.
  std::vector<double> chosen;
  for (std::size_t id = 0; id < series.size(); ++id) {
    for (const bool crosswise : {true, false}) {
      for (std::size_t batch = 0; batch < batches[id].size(); ++batch) {
        const std::size_t sum = 3 * id + (crosswise ? 1 - batch % 2 : 2);
        chosen.push_back(own[sum] == largest[sum] ? batches[id][batch] : -INFINITY);
      }
    }
  }
  take_largest(chosen);

  std::vector<Estimate> means;
  for (std::span<const double> rest = chosen; const Series& each : batches) {
    const double value = each.empty() ? unknown : largest[3 * means.size() + 2];
    const Estimate crosswise = estimate_mean(rest.first(each.size()));
    const Estimate leader = estimate_mean(rest.subspan(each.size(), each.size()));
    // The batches differ in length by a round.
    const double scale = leader.value > 0 ? value / leader.value : 1;
    means.push_back({value, std::min(scale * crosswise.low, value), scale * leader.high});
    rest = rest.subspan(2 * each.size());
  }
  return means;
}

std::vector<Estimate> paired_ratios(const std::vector<std::pair<Series, Series>>& pairs,
                                    const TakeLargest& take_largest) {
  std::vector<double> slowest;
  std::vector<std::size_t> counts;
  for (const auto& [before, after] : pairs) {
    const std::size_t rounds = std::min(before.size(), after.size());
    counts.push_back(std::min(rounds, batches_for_ratio));
    for (const Series* side : {&before, &after})
      std::ranges::copy(batch_means(std::span(*side).first(rounds), batches_for_ratio),
                        std::back_inserter(slowest));
  }
  take_largest(slowest);

  std::vector<Estimate> estimates;
  for (std::span<const double> rest = slowest; const std::size_t count : counts) {
    std::vector<double> ratios;
    for (std::size_t batch = 0; batch < count; ++batch)
      ratios.push_back(rest[batch] > 0 ? rest[count + batch] / rest[batch] : unknown);
    estimates.push_back(estimate_median(std::move(ratios)));
    rest = rest.subspan(2 * count);
  }
  return estimates;
}

}  // namespace a2av
