#pragma once

#include <string>

#include "report/heat/heat.hpp"

namespace a2av {

enum class Colours { none, palette, true_colour };

/// How many bins fit a terminal of that size.
std::size_t terminal_bins(std::size_t columns, std::size_t rows, Colours colours);
std::string terminal_heatmap(const HeatGrid& grid, const HeatClasses& classes, Colours colours);

inline constexpr std::size_t svg_bins = 256;
std::string svg_heatmap(const HeatGrid& grid, const HeatClasses& classes);

/// How many bins apart an axis's labels go, so that there are at most `most`.
std::size_t tick_step(const HeatGrid& grid, std::size_t most);
/// Says what a bin holds, or is empty if the matrix is not binned.
std::string binning_text(const HeatGrid& grid);

}  // namespace a2av
