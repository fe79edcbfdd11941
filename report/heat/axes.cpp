#include "report/heat/heatmap.hpp"

namespace a2av {

std::size_t tick_step(const HeatGrid& grid, std::size_t most) {
  const auto fits = [&](std::size_t step) {
    return (grid.size() + step - 1) / step <= std::max<std::size_t>(most, 1);
  };
  // Rank counts are mostly powers of two, and then so are the steps that divide them.
  const bool binary = grid.size() * grid.per_bin % 10 != 0 && grid.size() % 4 == 0;
  for (std::size_t unit = 1;; unit *= binary ? 8 : 10) {
    for (const std::size_t factor : {1U, 2U, binary ? 4U : 5U}) {
      if (fits(unit * factor)) return unit * factor;
    }
  }
}

std::string binning_text(const HeatGrid& grid) {
  if (grid.per_bin == 1) return {};
  return fmt::format("Each square is the largest cell of {0} x {0} {1}s.", grid.per_bin, grid.unit);
}

}  // namespace a2av
