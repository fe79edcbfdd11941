#include "model/fit/least_squares.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/parallel.hpp"

namespace a2av::model {
namespace {

constexpr double difference_step = 0.1;
constexpr double longest_step = 1.5;
constexpr double least_gain = 0.05;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The matrix must be positive definite.
Vector solved(std::vector<Vector> matrix, Vector right) {
  for (std::size_t pivot = 0; pivot < right.size(); ++pivot) {
    for (std::size_t row = 0; row < right.size(); ++row) {
      const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = 0; column < right.size(); ++column)
        matrix[row][column] -= factor * matrix[pivot][column];
      right[row] -= factor * right[pivot];
    }
  }
  for (std::size_t row = 0; row < right.size(); ++row) right[row] /= matrix[row][row];
  return right;
}

}  // namespace

LeastSquares::LeastSquares(std::function<Vector(const Vector&)> residuals, Vector start,
                           std::vector<std::size_t> free)
    : residuals_of_(std::move(residuals)),
      point_(std::move(start)),
      free_(std::move(free)),
      residuals_(residuals_of_(point_)),
      cost_(dot(residuals_, residuals_)) {}

std::pair<std::vector<Vector>, Vector> LeastSquares::normal_equations() const {
  std::vector<Vector> slopes(free_.size());
  in_parallel(free_.size(), [&](std::size_t index) {
    Vector point = point_;
    point[free_[index]] += difference_step;
    Vector& slope = slopes[index] = residuals_of_(point);
    for (std::size_t row = 0; row < slope.size(); ++row)
      slope[row] = (slope[row] - residuals_[row]) / difference_step;
  });
  std::vector<Vector> matrix;
  Vector gradient;
  for (const Vector& slope : slopes) {
    matrix.emplace_back();
    for (const Vector& other : slopes) matrix.back().push_back(dot(slope, other));
    gradient.push_back(dot(slope, residuals_));
  }
  return {matrix, gradient};
}

Vector LeastSquares::moved(const Vector& direction, double length) const {
  Vector point = point_;
  for (std::size_t index = 0; index < free_.size(); ++index)
    point[free_[index]] += std::clamp(length * direction[index], -longest_step, longest_step);
  return point;
}

void LeastSquares::improve(int iterations) {
  constexpr std::array dampings{0.1, 3.0, 30.0, 1000.0};
  for (; iterations > 0 && !settled_; --iterations) {
    const auto equations = normal_equations();
    std::array<std::pair<Vector, Vector>, dampings.size()> tries;
    in_parallel(tries.size(), [&](std::size_t index) {
      std::vector<Vector> damped = equations.first;
      for (std::size_t row = 0; row < damped.size(); ++row) damped[row][row] += dampings[index];
      const Vector point = moved(solved(std::move(damped), equations.second), -1);
      tries[index] = {point, residuals_of_(point)};
    });
    const double before = cost_;
    for (const auto& [point, residuals] : tries) {
      if (const double cost = dot(residuals, residuals); cost < cost_)
        std::tie(point_, residuals_, cost_) = std::tie(point, residuals, cost);
    }
    settled_ = before - cost_ < std::max(least_gain, 0.005 * cost_);
  }
}

/// Where one thing bounds a time up to a point and then another, slopes say little of what lies further on.
/// So they only give the direction, and the distance is searched for.
Vector LeastSquares::furthest_along(const Vector& direction, double first_length, double allowance) const {
  constexpr int tries = 4;
  double within = 0;
  double beyond = INFINITY;
  double length = std::min(first_length, longest_step);
  for (int attempt = 0; attempt < tries && within < longest_step; ++attempt) {
    const Vector residuals = residuals_of_(moved(direction, length));
    const double rise = dot(residuals, residuals) - cost_;
    (rise <= allowance ? within : beyond) = length;
    if (rise <= allowance && rise > allowance / 2) break;
    length *= 0.9 * std::sqrt(allowance / std::max(rise, allowance / 100));
    if (length <= within || length >= beyond) length = (within + std::min(beyond, longest_step)) / 2;
    length = std::min(length, longest_step);
  }
  return moved(direction, within);
}

std::vector<Vector> LeastSquares::far_points(double allowance) const {
  const std::vector<Vector> matrix = normal_equations().first;
  std::vector<Vector> points(2 * free_.size());
  in_parallel(points.size(), [&](std::size_t index) {
    const std::size_t own = index / 2;
    const double sign = index % 2 == 0 ? 1 : -1;
    Vector alone(free_.size());
    alone[own] = sign;
    Vector direction = solved(matrix, alone);
    const double variance = sign * direction[own];
    for (double& part : direction) part /= variance;
    const auto reach = [&](const Vector& point) { return std::abs(point[free_[own]] - point_[free_[own]]); };
    points[index] = furthest_along(direction, std::sqrt(allowance * variance), allowance);
    if (reach(points[index]) < longest_step / 2)
      points[index] =
          std::max(points[index],
                   furthest_along(alone, std::max(2 * reach(points[index]), difference_step), allowance),
                   [&](const Vector& a, const Vector& b) { return reach(a) < reach(b); });
  });
  return points;
}

}  // namespace a2av::model
