#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av {

/// Scotch's cut of `vertices` vertices into parts of about the given proportions, with few bytes between
/// them. `edges` are normalised and symmetric, without the diagonal. Nothing if this build lacks Scotch.
std::optional<std::vector<Id>> partition(Rank vertices, std::span<const Cell> edges,
                                         std::span<const Rank> sizes);

}  // namespace a2av
