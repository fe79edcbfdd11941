#pragma once

#include <functional>
#include <vector>

namespace a2av::model {

using Vector = std::vector<double>;

/// Seeks the point whose residuals have the least sum of squares, by Levenberg and Marquardt's method. Its
/// steps are wide, since a simulation is not smooth in the small.
class LeastSquares {
 public:
  /// Several threads call `residuals` at once. Only the `free` coordinates move.
  LeastSquares(std::function<Vector(const Vector&)> residuals, Vector start, std::vector<std::size_t> free);

  /// Stops early once nothing more is gained.
  void improve(int iterations);

  [[nodiscard]] const Vector& point() const { return point_; }
  [[nodiscard]] double cost() const { return cost_; }

  /// For each free coordinate and direction, about the furthest point whose cost is within `allowance` of the
  /// best. The other coordinates make up for it as they can.
  [[nodiscard]] std::vector<Vector> far_points(double allowance) const;

 private:
  /// JᵀJ by rows, and Jᵀr, over the free coordinates.
  [[nodiscard]] std::pair<std::vector<Vector>, Vector> normal_equations() const;
  [[nodiscard]] Vector moved(const Vector& direction, double length) const;

  [[nodiscard]] Vector furthest_along(const Vector& direction, double first_length, double allowance) const;

  std::function<Vector(const Vector&)> residuals_of_;
  Vector point_;
  std::vector<std::size_t> free_;
  Vector residuals_;
  double cost_;
  bool settled_ = false;
};

}  // namespace a2av::model
