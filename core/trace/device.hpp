#pragma once

#include <array>

#include "core/base/named.hpp"
#include "core/trace/trace.hpp"

// Buffers on a GPU. Each call, and each entry of the rest, says whether its own were.

namespace a2av {

/// Where a replay puts the buffers that a trace has on a GPU.
enum class MemoryKind { host, cuda };
inline constexpr auto memory_names =
    std::to_array<Named<MemoryKind>>({{"host", MemoryKind::host}, {"cuda", MemoryKind::cuda}});

/// "CUDA", "HIP" or "Level Zero" if some buffer was on a GPU. Otherwise empty.
std::string device_of(const Trace& trace);
/// CUDA's for a trace that had buffers there, and otherwise the host's.
MemoryKind memory_of(const Trace& trace);
/// Whether some call or traffic of the rest is on a GPU.
bool has_device_traffic(const Trace& trace);

/// With `host`, nothing is on a GPU any more. With `cuda`, what was on a GPU is on one of that kind. If
/// nothing was, the calls and the point-to-point messages go there. Other collectives are mostly of a few
/// numbers on the host.
void move_buffers(Trace& trace, MemoryKind memory);

}  // namespace a2av
