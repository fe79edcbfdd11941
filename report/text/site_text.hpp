#pragma once

#include <string>

#include "trace/model/trace.hpp"

namespace a2av {

/// "solve (solver.f90:12)", or "wrf.exe+0x41a171" where the binary does not say.
std::string frame_text(const Frame& frame);
/// The first `depth` frames, innermost first, joined by " < ".
std::string site_text(const Site& site, std::size_t depth = SIZE_MAX);

}  // namespace a2av
