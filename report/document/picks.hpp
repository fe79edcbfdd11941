#pragma once

#include <span>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av {

/// Where there are too many values to show, each run of `per_bin` is shown by its largest.
struct Picks {
  std::size_t per_bin = 1;
  std::vector<Id> indices;
};

Picks largest_per_bin(std::span<const double> values, std::size_t max_bins);

}  // namespace a2av
