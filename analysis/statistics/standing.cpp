#include "analysis/statistics/standing.hpp"

#include <algorithm>

namespace a2av {
namespace {

/// Whether each belongs to the bulk: within 25% of the median, or five robust deviations if that is more.
std::vector<bool> in_the_bulk(std::span<const Estimate> figures) {
  constexpr double deviations_per_median_distance = 1.4826;
  std::vector<double> distances;
  for (const Estimate& figure : figures)
    distances.push_back(figure.value > 0 ? std::log(figure.value) : unknown);
  const double middle = median(distances);
  for (double& distance : distances) distance = std::abs(distance - middle);
  const double reach = std::fmax(std::log(1.25), 5 * deviations_per_median_distance * median(distances));
  std::vector<bool> within;
  for (const double distance : distances) within.push_back(distance <= reach);
  return within;
}

Ratio against_usual(const Estimate& figure, std::span<const Estimate> usual, double threshold) {
  const Estimate ratio = estimate_ratio(usual, {&figure, 1});
  return {geometric_mean(usual), figure.value, ratio, verdict_of(ratio, threshold)};
}

std::vector<Ratio> against(const std::vector<bool>& bulk, std::span<const Estimate> figures,
                           double threshold) {
  std::vector<Ratio> standings;
  for (std::size_t own = 0; own < figures.size(); ++own) {
    std::vector<Estimate> rest;
    for (std::size_t other = 0; other < figures.size(); ++other) {
      if (other != own && bulk[other]) rest.push_back(figures[other]);
    }
    standings.push_back(rest.size() < 2 ? Ratio{unknown, figures[own].value, {}}
                                        : against_usual(figures[own], rest, threshold));
  }
  return standings;
}

}  // namespace

std::vector<Ratio> against_the_past(std::span<const Estimate> figures, std::span<const Estimate> baseline,
                                    double threshold) {
  constexpr std::size_t first_figures = 3;
  // Were it to grow for ever, a slow slide would become the usual.
  constexpr std::size_t most_usual = 10;
  std::vector<Estimate> usual(baseline.begin(), baseline.end());
  std::vector<Ratio> standings;
  if (baseline.empty())
    standings = against_the_rest(figures.first(std::min(figures.size(), first_figures)), threshold);
  for (std::size_t i = 0; i < figures.size(); ++i) {
    if (i == standings.size())
      standings.push_back(usual.empty() ? Ratio{unknown, figures[i].value, {}}
                                        : against_usual(figures[i], usual, threshold));
    if (baseline.empty() && !standings[i].stands_out() && figures[i].value > 0 && usual.size() < most_usual)
      usual.push_back(figures[i]);
  }
  return standings;
}

std::vector<Ratio> against_the_rest(std::span<const Estimate> figures, double threshold) {
  std::vector<bool> bulk = in_the_bulk(figures);
  for (std::size_t i = 0; const Ratio& standing : against(bulk, figures, threshold)) {
    if (standing.stands_out()) bulk[i] = false;
    ++i;
  }
  return against(bulk, figures, threshold);
}

}  // namespace a2av
