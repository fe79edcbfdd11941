#include "analysis/statistics/estimates.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace a2av {
namespace {

constexpr double tail = 0.025;
constexpr double normal_quantile = 1.959963984540054;
constexpr std::size_t min_values_for_order_statistics = 6;
constexpr std::size_t min_rounds = 5;

double t_quantile(double degrees) {
  return std::isinf(degrees) ? normal_quantile : quantile(complement(boost::math::students_t(degrees), tail));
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
  double degrees = INFINITY;
};

Uncertainty uncertainty_of(std::span<const Estimate> side, std::span<const Estimate> opposite) {
  const auto between = [](std::span<const Estimate> launches) {
    return Uncertainty{log_moments(values_of(launches)).variance, static_cast<double>(launches.size() - 1)};
  };
  if (side.size() > 1)
    return {between(side).variance / static_cast<double>(side.size()), between(side).degrees};
  const Estimate& only = side.front();
  const double reach = std::max(std::log(only.high / only.value), std::log(only.value / only.low));
  const Uncertainty own{std::pow(reach / normal_quantile, 2)};
  return opposite.size() > 1 && !(between(opposite).variance < own.variance) ? between(opposite) : own;
}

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
  const double reach = t_quantile(count - 1) * std::sqrt(variance / count);
  return {std::exp(mean), std::exp(mean - reach), std::exp(mean + reach)};
}

Estimate estimate_ratio(std::span<const Estimate> baseline, std::span<const Estimate> other) {
  const double ratio = geometric_mean(other) / geometric_mean(baseline);
  if (!std::isfinite(ratio)) return {};
  const Uncertainty a = uncertainty_of(baseline, other);
  const Uncertainty b = uncertainty_of(other, baseline);
  const double variance = a.variance + b.variance;
  if (!std::isfinite(variance)) return {ratio};
  if (variance < 1e-24) return {ratio, ratio, ratio};
  double degrees =
      variance * variance / (a.variance * a.variance / a.degrees + b.variance * b.variance / b.degrees);
  // A spread that one side borrowed from the other is still a single estimate.
  if (baseline.size() == 1 || other.size() == 1) degrees = std::min(a.degrees, b.degrees);
  const double reach = t_quantile(degrees) * std::sqrt(variance);
  return {ratio, ratio * std::exp(-reach), ratio * std::exp(reach)};
}

}  // namespace a2av
