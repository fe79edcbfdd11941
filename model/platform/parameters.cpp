#include "model/platform/parameters.hpp"

#include <xxhash.h>

#include <cmath>

#include "core/base/units.hpp"

namespace a2av::model {

std::string ParameterRow::text(double value) const {
  if (unit == Unit::share) return fmt::format("{:.3g}%", 100 * value);
  if (unit == Unit::seconds)
    return value < 0.9995e-6 ? fmt::format("{:.3g} ns", value * 1e9) : format_time(value);
  const bool large = value >= 0.9995e9;
  const double number = value / (large ? 1e9 : 1e6);
  return fmt::format("{:.{}g} {}B/s", number, number < 999.5 ? 3 : 6, large ? 'G' : 'M');
}

void ParameterSets::set_algorithm(Library library) {
  library.eager = best.library.eager;
  set(&Parameters::library, library);
}

double ParameterSets::error_on(std::size_t nodes) const {
  constexpr double per_doubling = 0.13;
  return std::hypot(error, per_doubling * std::sqrt(best.doublings_beyond(static_cast<double>(nodes))));
}

/// A collective that was measured is less in doubt. So is MPI_Alltoall, whose algorithms are few. On more
/// nodes than were measured, a collective may turn out slower, but hardly faster. Small ones vary most.
double Parameters::factor_on(const std::string& function, Bytes bytes, Id nodes) const {
  const double further =
      1 + std::max(0.0, collective_factor - 1) * doublings_beyond(nodes) * (bytes < 4096 ? 0.8 : 0.4);
  const auto measured = function_factors.find(function);
  if (measured == function_factors.end())
    return further * std::pow(collective_factor, function == "alltoall" ? 0.5 : 1);
  return further * measured->second.at(static_cast<double>(bytes)) * std::pow(collective_factor, 0.1);
}

std::string short_name(RestFunction function) {
  return lowercase(function_name(function).substr(std::size("MPI")));
}

std::uint64_t identity_of(const ParameterSets& platform) {
  std::vector numbers{platform.error};
  for (const ParameterRow& row : parameter_table) {
    numbers.push_back(platform.best.*row.field);
    for (const Parameters& alternative : platform.alternatives) numbers.push_back(alternative.*row.field);
  }
  return XXH3_64bits(numbers.data(), numbers.size() * sizeof(double));
}

ParameterSets usual_platform() {
  ParameterSets platform{"default parameters"};
  for (const double factor : {2.0, 0.5}) {
    Parameters& alternative = platform.alternatives.emplace_back();
    for (const ParameterRow& row : parameter_table)
      row.slow_down(alternative, row.told == Told::by_any ? factor : factor > 1 ? row.most : row.least);
  }
  for (const double factor : {4.0, 0.5}) {
    Parameters& alternative = platform.alternatives.emplace_back();
    alternative.off_node_latency *= factor;
    alternative.off_node_rate /= factor;
  }
  platform.set(&Parameters::link_rate, platform.best.link_rate);
  platform.error = 2 * least_error;
  return platform;
}

}  // namespace a2av::model
