#pragma once

#include <span>
#include <string_view>

#include "core/base/named.hpp"

namespace a2av::fuzz {

/// Reads the input, and uses what it read. It may throw an Error, and must do nothing worse.
using Target = void (*)(std::string_view input);

std::span<const Named<Target>> targets();

}  // namespace a2av::fuzz
