// The fit is on logarithms: of each time's ratio to the measured one, and of how much slower each parameter
// is than its default. The defaults pull weakly, and so decide only what the data leave open.
#include "model/fit/candidate.hpp"

#include <cmath>

#include "core/base/parallel.hpp"

namespace a2av::model {
namespace {

/// The rows of tables err together, so they count as no more than this many independent figures.
constexpr double most_independent_rows = 30;

/// Like its argument near 0. Far from it, one odd figure cannot pull the fit along.
double softened(double deviations) { return 2 * std::asinh(deviations / 2); }

}  // namespace

Candidate::Candidate(const FitData& data, const Library& library) : data_(data), origin_(data.defaults) {
  origin_.library = library;
  write_scripts();
  const Vector start = starting_point();
  fit_.emplace([this](const Vector& point) { return residuals_at(point); }, start, free_);
}

Candidate::Candidate(const Candidate& like, const Parameters& start)
    : data_(like.data_), origin_(start), free_(like.free_) {
  write_scripts();
  Vector point;
  for (const ParameterRow& row : parameter_table) {
    const double usual = origin_.*row.field = data_.defaults.*row.field;
    point.push_back(
        usual == 0 ? 0 : (row.unit == Unit::bytes_per_s ? -1 : 1) * std::log(start.*row.field / usual));
  }
  fit_.emplace([this](const Vector& each) { return residuals_at(each); }, point, free_);
}

Parameters Candidate::parameters_at(const Vector& point) const {
  Parameters parameters = origin_;
  for (std::size_t i = 0; i < point.size(); ++i) parameter_table[i].slow_down(parameters, std::exp(point[i]));
  return parameters;
}

double Candidate::misfit() const {
  const auto errors = errors_at(fit_->point());
  double squares = 0;
  double weights = 0;
  std::size_t index = 0;
  for (const FittedBatch& batch : data_.batches) {
    for (std::size_t target = 0; target < batch.targets.size(); ++target) {
      const auto [error, usual_weight] = errors[index++];
      const double weight = usual_weight * (batch.input->of_replay ? std::sqrt(batch.seconds) : 1);
      squares += weight * error * error;
      weights += weight;
    }
  }
  double heaviest = 0;
  for (const TableCall& call : data_.table_calls) heaviest = std::max(heaviest, fit_weight(call));
  std::vector<double> of_rows;
  for (const TableCall& call : data_.table_calls) {
    if (const double error = errors[index++].first; fit_weight(call) == heaviest)
      of_rows.push_back(std::abs(error));
  }
  return std::fmax(std::sqrt(squares / weights), median(std::move(of_rows)));
}

void Candidate::write_scripts() {
  scripts_.resize(data_.batches.size());
  in_parallel(scripts_.size(), [&](std::size_t index) {
    const FittedBatch& batch = data_.batches[index];
    scripts_[index] = batch.scenario->script(*batch.batch, batch.input->library.value_or(origin_.library));
  });
}

std::vector<std::pair<double, double>> Candidate::errors_at(const Vector& point) const {
  const Parameters parameters = parameters_at(point);
  std::vector<std::pair<double, double>> errors;
  for (std::size_t index = 0; const FittedBatch& batch : data_.batches) {
    const std::vector<SimulatedCall> calls = Scenario::run(*batch.batch, scripts_[index++], parameters);
    for (const auto& [call, figure, seconds, weight] : batch.targets)
      errors.emplace_back(std::log(figure({calls[call].times, calls[call].shortest}) / seconds), weight);
  }
  double all = 0;
  for (const TableCall& call : data_.table_calls) all += fit_weight(call);
  const double counted = std::min(most_independent_rows, static_cast<double>(data_.table_calls.size()));
  for (const TableCall& call : data_.table_calls)
    errors.emplace_back(std::log(call.seconds(parameters) / call.row->seconds),
                        fit_weight(call) * counted / all);
  return errors;
}

Vector Candidate::residuals_at(const Vector& point) const {
  Vector residuals;
  for (const auto& [error, weight] : errors_at(point))
    residuals.push_back(std::sqrt(weight) * softened(error / least_error));
  for (std::size_t i = 0; i < point.size(); ++i) {
    const double looseness = parameter_table[i].field == &Parameters::link_rate ? 3 : 1;
    residuals.push_back(std::asinh(point[i] / looseness));
  }
  return residuals;
}

/// A parameter that bounds no time has no slope, and the fit would not find that it should. So each starts
/// near the slowest that the times allow, if that is slower than its default.
Vector Candidate::starting_point() {
  const double far = std::log(1e5);
  Vector start(parameter_table.size());
  const auto at_defaults = errors_at(start);
  std::vector slowed(start.size(), at_defaults);
  in_parallel(start.size(), [&](std::size_t parameter) {
    if (parameter_table[parameter].told > (data_.table_calls.empty() ? Told::by_any : Told::by_tables))
      return;
    Vector point(start.size());
    point[parameter] = far;
    slowed[parameter] = errors_at(point);
  });
  const auto link = static_cast<std::size_t>(
      std::ranges::find(parameter_table, &Parameters::link_rate, &ParameterRow::field) -
      parameter_table.begin());
  const double shortfall = -std::ranges::min(at_defaults).first;
  for (std::size_t parameter = 0; parameter < start.size(); ++parameter) {
    const ParameterRow& row = parameter_table[parameter];
    // What traffic takes of a link counts wherever the link may, which a slower one shows.
    if (slowed[row.field == &Parameters::two_way_cost ? link : parameter] == at_defaults) continue;
    free_.push_back(parameter);
    const double slowest = far - std::ranges::max(slowed[parameter]).first - std::log(2.0);
    if (row.unit != Unit::share) start[parameter] = std::max(0.0, std::min(slowest, shortfall));
  }
  return start;
}

}  // namespace a2av::model
