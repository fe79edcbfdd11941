#pragma once

#include <cstddef>
#include <string>

namespace a2av {

struct Colour {
  int red = 0;
  int green = 0;
  int blue = 0;
  int terminal = 0;  ///< the nearest of the 256 that most terminals have
  char glyph = ' ';  ///< where there is no colour
};

/// Class 0, no bytes, is nearly white. The others darken steadily from yellow-green to purple, so that they
/// keep their order in grey and for colour-blind readers.
Colour colour_of(std::size_t heat_class, std::size_t classes);
/// The same as "#rrggbb".
std::string colour_text(std::size_t heat_class, std::size_t classes);

}  // namespace a2av
