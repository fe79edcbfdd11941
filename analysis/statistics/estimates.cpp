#include "analysis/statistics/estimates.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace a2av {
namespace {

constexpr double tail = 0.025;
constexpr std::size_t min_values_for_order_statistics = 6;
constexpr std::size_t min_rounds = 5;
/// The least reach of a ratio of two launches a side, which may agree by luck.
constexpr double reach_of_few = 1.5;

double t_quantile(double degrees, double beyond = tail) {
  return quantile(complement(boost::math::students_t(degrees), beyond));
}

struct Moments {
  double mean = 0;
  double variance = 0;
};

Moments log_moments(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  Moments moments;
  for (const double value : values) moments.mean += std::log(value) / count;
  for (const double value : values)
    moments.variance += std::pow(std::log(value) - moments.mean, 2) / (count - 1);
  return moments;
}

/// The largest k for which at most k of `count` values fall below the true median in at most 2.5% of trials.
std::size_t lower_index(std::size_t count) {
  using namespace boost::math::policies;
  using RoundingDown = policy<discrete_quantile<integer_round_down>>;
  const boost::math::binomial_distribution<double, RoundingDown> below(static_cast<double>(count), 0.5);
  return static_cast<std::size_t>(quantile(below, tail));
}

std::vector<double> values_of(std::span<const Estimate> launches) {
  std::vector<double> values;
  for (const Estimate& launch : launches) values.push_back(launch.value);
  return values;
}

/// The variance of a side's mean logarithm, and the degrees of freedom behind it.
struct Uncertainty {
  double variance = 0;
  double degrees = 0;
};

/// At least one of the two has several launches.
Uncertainty uncertainty_of(std::span<const Estimate> side, std::span<const Estimate> opposite) {
  const std::span<const Estimate> several = side.size() > 1 ? side : opposite;
  return {log_moments(values_of(several)).variance / static_cast<double>(side.size()),
          static_cast<double>(several.size() - 1)};
}

/// Two sides together reach as far as a ratio of them does.
double reach_of_one_side(double of_ratio) { return std::pow(of_ratio, std::sqrt(0.5)); }

}  // namespace

Estimate estimate_median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  const double middle = median(values);
  if (values.size() >= min_values_for_order_statistics) {
    const std::size_t k = lower_index(values.size());
    return {middle, values[k], values[values.size() - 1 - k]};
  }
  if (values.size() < 2 || values.front() <= 0) return {middle};
  const auto count = static_cast<double>(values.size());
  const auto [mean, variance] = log_moments(values);
  const double reach = t_quantile(count - 1) * std::sqrt(variance / count);
  return {middle, std::min(middle, std::exp(mean - reach)), std::max(middle, std::exp(mean + reach))};
}

Estimate estimate_median(const std::vector<std::vector<double>>& rounds) {
  std::vector<double> all;
  std::vector<double> medians;
  for (const auto& round : rounds) {
    all.insert(all.end(), round.begin(), round.end());
    if (const double middle = median(round); !std::isnan(middle)) medians.push_back(middle);
  }
  if (medians.size() < min_rounds) return estimate_median(std::move(all));
  const double middle = median(std::move(all));
  const Estimate between = estimate_median(std::move(medians));
  return {middle, std::min(between.low, middle), std::max(between.high, middle)};
}

Estimate estimate_mean(std::span<const double> values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  double variance = 0;
  for (const double value : values) mean += value / count;
  if (values.size() < 2) return {mean};
  if (mean <= 0) return {mean, mean, mean};
  for (const double value : values) variance += (value - mean) * (value - mean) / (count - 1);
  const double reach = std::exp(t_quantile(count - 1) * std::sqrt(variance / count) / mean);
  return {mean, mean / reach, mean * reach};
}

Estimate estimate_total_in_order(std::span<const double> values, std::span<const double> weights) {
  const auto count = static_cast<double>(values.size());
  double total = 0;
  double variance = 0;
  for (std::size_t each = 0; each < values.size(); ++each) {
    total += weights[each] * values[each];
    if (each > 0)
      variance += weights[each] * weights[each - 1] * std::pow(values[each] - values[each - 1], 2) / 2 *
                  count / (count - 1);
  }
  // Neighbouring differences share a value, which costs a third of the degrees of freedom.
  const double reach = t_quantile(2 * (count - 1) / 3) * std::sqrt(variance);
  return {total, total - reach, total + reach};
}

std::array<double, 5> quartiles(std::vector<double> values) {
  std::array<double, 5> marks{unknown, unknown, unknown, unknown, unknown};
  std::ranges::sort(values);
  for (std::size_t i = 0; i < marks.size() && !values.empty(); ++i) {
    const std::size_t quarters = i * (values.size() - 1);
    marks[i] =
        std::lerp(values[quarters / 4], values[(quarters + 3) / 4], static_cast<double>(quarters % 4) / 4);
  }
  return marks;
}

double geometric_mean(std::span<const Estimate> launches) {
  return launches.size() == 1 ? launches[0].value : std::exp(log_moments(values_of(launches)).mean);
}

Estimate estimate_over_launches(std::span<const Estimate> launches) {
  if (launches.size() < 2) return launches.empty() ? Estimate() : launches[0];
  const auto count = static_cast<double>(launches.size());
  const auto [mean, variance] = log_moments(values_of(launches));
  const double reach = std::max(t_quantile(count - 1) * std::sqrt(variance / count),
                                launches.size() == 2 ? std::log(reach_of_one_side(reach_of_few)) : 0);
  return {std::exp(mean), std::exp(mean - reach), std::exp(mean + reach)};
}

Estimate ratio_of_estimates(const Estimate& baseline, const Estimate& other) {
  const double ratio = other.value / baseline.value;
  if (!std::isfinite(ratio)) return {};
  const auto reach = [](double a, double b) { return std::exp(std::hypot(std::log(a), std::log(b))); };
  return {ratio, ratio / reach(other.value / other.low, baseline.high / baseline.value),
          ratio * reach(other.high / other.value, baseline.value / baseline.low)};
}

Estimate sum_of(const Estimate& a, const Estimate& b) {
  const double sum = a.value + b.value;
  return {sum, sum - std::hypot(a.value - a.low, b.value - b.low),
          sum + std::hypot(a.high - a.value, b.high - b.value)};
}

Estimate error_of_probes(std::vector<double> coldness) {
  if (coldness.empty()) return {1, 1, 1};
  const Estimate typical = estimate_median(std::move(coldness));
  const double error = std::fmin((typical.high - typical.low) / 2 / std::max(typical.value, 1.0), 1);
  return {1, std::exp(-error), std::exp(error)};
}

Estimate across_launches(std::span<const Estimate> launches) {
  if (launches.size() != 1) return estimate_over_launches(launches);
  const double reach = reach_of_one_side(launch_spread);
  return ratio_of_estimates({1, 1 / reach, reach}, launches[0]);
}

Estimate estimate_ratio(std::span<const Estimate> baseline, std::span<const Estimate> other) {
  constexpr std::size_t few_launches = 5;
  constexpr double reach_of_one_and_few = 1.25;
  // A side's launches follow each other, and so resemble each other more than they do the other side's.
  constexpr double shared_moods = 1.3;
  // Nothing averages out a single launch that strays.
  constexpr double tail_of_one = 0.01;
  if (baseline.size() == 1 && other.size() == 1)
    return ratio_of_estimates(across_launches(baseline), across_launches(other));
  const double ratio = geometric_mean(other) / geometric_mean(baseline);
  if (!std::isfinite(ratio)) return {};
  const Uncertainty a = uncertainty_of(baseline, other);
  const Uncertainty b = uncertainty_of(other, baseline);
  const double variance = a.variance + b.variance;
  if (!std::isfinite(variance)) return {ratio};
  // A spread that one side borrowed from the other is still a single estimate.
  const bool few = baseline.size() + other.size() <= few_launches;
  const bool borrowed = baseline.size() == 1 || other.size() == 1;
  const double degrees =
      borrowed || variance < 1e-24
          ? a.degrees
          : variance * variance / (a.variance * a.variance / a.degrees + b.variance * b.variance / b.degrees);
  const double quantile =
      borrowed ? t_quantile(degrees, few ? tail : tail_of_one) : shared_moods * t_quantile(degrees);
  const double least_reach = !few ? 1 : borrowed ? reach_of_one_and_few : reach_of_few;
  const double reach = std::max(std::exp(quantile * std::sqrt(variance)), least_reach);
  const Estimate interval{ratio, ratio / reach, ratio * reach};
  if (!borrowed) return interval;
  // The single launch is no surer than its own interval.
  const auto exactly = [](double value) { return Estimate{value, value, value}; };
  const Estimate own = baseline.size() == 1 ? ratio_of_estimates(baseline[0], exactly(geometric_mean(other)))
                                            : ratio_of_estimates(exactly(geometric_mean(baseline)), other[0]);
  return {ratio, std::fmin(interval.low, own.low), std::fmax(interval.high, own.high)};
}

}  // namespace a2av
