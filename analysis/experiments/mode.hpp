#pragma once

#include <array>

#include "core/base/named.hpp"

namespace a2av {

/// Each pattern on its own, or every call in order.
enum class ReplayMode { patterns, trace };
inline constexpr auto mode_names =
    std::to_array<Named<ReplayMode>>({{"patterns", ReplayMode::patterns}, {"trace", ReplayMode::trace}});

}  // namespace a2av
