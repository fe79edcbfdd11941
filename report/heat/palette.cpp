#include "report/heat/palette.hpp"

#include <fmt/core.h>

#include <array>

#include "report/heat/heat.hpp"

namespace a2av {

Colour colour_of(std::size_t heat_class, std::size_t classes) {
  // Samples of the viridis map (van der Walt and Smith, CC0).
  static constexpr std::array<Colour, max_heat_classes> ramp{{{223, 227, 24, 184, ':'},
                                                              {160, 218, 57, 149, '-'},
                                                              {94, 201, 98, 77, '~'},
                                                              {45, 178, 125, 35, '='},
                                                              {31, 152, 139, 30, '+'},
                                                              {39, 127, 142, 24, '*'},
                                                              {51, 99, 141, 60, 'o'},
                                                              {64, 70, 136, 54, '%'},
                                                              {72, 37, 118, 53, '#'},
                                                              {68, 1, 84, 17, '@'}}};
  if (heat_class == 0) return {250, 250, 250, 255, '.'};
  if (classes <= 2) return ramp[6];
  return ramp[((heat_class - 1) * (ramp.size() - 1) + (classes - 2) / 2) / (classes - 2)];
}

std::string colour_text(std::size_t heat_class, std::size_t classes) {
  const Colour colour = colour_of(heat_class, classes);
  return fmt::format("#{:02x}{:02x}{:02x}", colour.red, colour.green, colour.blue);
}

}  // namespace a2av
