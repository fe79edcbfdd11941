#include "model/platform/parameters.hpp"

#include <xxhash.h>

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
  library.eager_limit = best.library.eager_limit;
  set(&Parameters::library, library);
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
    for (const ParameterRow& row : parameter_table) row.slow_down(alternative, factor);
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
