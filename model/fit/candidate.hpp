#pragma once

#include "model/fit/least_squares.hpp"
#include "model/fit/table_calls.hpp"
#include "model/fit/targets.hpp"

namespace a2av::model {

struct FitData {
  std::vector<FittedBatch> batches{};
  std::vector<TableCall> table_calls{};  ///< that can be run
  Parameters defaults{};
};

/// The fit under one library, and with one set of size factors.
class Candidate {
 public:
  Candidate(const FitData& data, const Library& library);
  /// Another try, from parameters that are near to what `like` has found.
  Candidate(const Candidate& like, const Parameters& start);
  Candidate(const Candidate&) = delete;
  Candidate& operator=(const Candidate&) = delete;

  [[nodiscard]] LeastSquares& fit() { return *fit_; }
  [[nodiscard]] double cost() const { return fit_->cost(); }
  [[nodiscard]] Parameters best() const { return parameters_at(fit_->point()); }
  [[nodiscard]] Parameters parameters_at(const Vector& point) const;

  /// What no time depends on, or the inputs cannot tell.
  [[nodiscard]] bool is_idle(std::size_t parameter) const {
    return std::ranges::count(free_, parameter) == 0;
  }

  /// The typical logarithmic error. Of calls, the costly ones count most, as they do in a total. Of a table's
  /// rows, a few odd ones do not count.
  [[nodiscard]] double misfit() const;

 private:
  void write_scripts();
  /// Per target and then per row, with its weight.
  [[nodiscard]] std::vector<std::pair<double, double>> errors_at(const Vector& point) const;
  [[nodiscard]] Vector residuals_at(const Vector& point) const;
  Vector starting_point();

  const FitData& data_;
  Parameters origin_;
  std::vector<Script> scripts_;
  std::vector<std::size_t> free_;
  std::optional<LeastSquares> fit_;
};

}  // namespace a2av::model
