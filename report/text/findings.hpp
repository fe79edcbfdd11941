#pragma once

#include <string>
#include <vector>

#include "analysis/profile/profile.hpp"

namespace a2av {

/// Whether the calls matter to the run, in a sentence or two. None without timings.
std::vector<std::string> cost_sentences(const Cost& cost);

/// A few things worth knowing, the main cost first. Each has its number, and the next command for the trace
/// at `path`.
std::vector<std::string> findings_of(const std::string& path, const Trace& trace, const Profile& profile);

}  // namespace a2av
