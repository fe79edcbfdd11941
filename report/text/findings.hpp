#pragma once

#include <string>
#include <vector>

#include "analysis/profile/profile.hpp"

namespace a2av {

/// A few things worth knowing, in plain words, each with its number.
std::vector<std::string> findings_of(const Trace& trace, const Profile& profile);

}  // namespace a2av
