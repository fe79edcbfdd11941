#include "report/document/picks.hpp"

#include <algorithm>
#include <cmath>

namespace a2av {

Picks largest_per_bin(std::span<const double> values, std::size_t max_bins) {
  if (values.empty()) return {};
  Picks picks{(values.size() + max_bins - 1) / max_bins, {}};
  for (std::size_t first = 0; first < values.size(); first += picks.per_bin) {
    const auto bin = values.subspan(first, std::min(picks.per_bin, values.size() - first));
    const auto largest = std::ranges::max_element(bin, {}, [](double value) { return std::fmax(value, -1); });
    picks.indices.push_back(static_cast<Id>(first + static_cast<std::size_t>(largest - bin.begin())));
  }
  return picks;
}

}  // namespace a2av
