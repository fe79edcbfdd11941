#pragma once

#include <string>

namespace a2av {

/// Why there is no figure for the whole run.
enum class Unforeseeable {
  no_times,
  no_rest,
  incomplete,
  shared_cores,
  left_out,
  one_sided,
  management,
  device,
  no_timeline,
  not_played,
  swapped
};

/// As a result stores it.
std::string obstacle_words(Unforeseeable obstacle);

}  // namespace a2av
