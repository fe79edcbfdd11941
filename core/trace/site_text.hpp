#pragma once

#include <string>

#include "core/trace/trace.hpp"

namespace a2av {

/// "solve (solver.f90:12)", or "wrf.exe+0x41a171" where the binary does not say.
std::string frame_text(const Frame& frame);
/// The first `depth` frames, innermost first, joined by " < ".
std::string site_text(const Site& site, std::size_t depth = SIZE_MAX);
/// From its innermost frame that has a name, if that is in the module which made the call.
Site named_part(const Site& site);
/// For each of the timeline's sites. It is empty where the stack is not known.
std::vector<std::string> step_site_texts(const Trace& trace, std::size_t depth = SIZE_MAX);
/// Of each, the innermost frames and those at which it parts from another.
std::vector<std::string> distinct_site_texts(std::span<const Site> sites);

}  // namespace a2av
