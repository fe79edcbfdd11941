#pragma once

#include <atomic>
#include <cstdint>

namespace a2av::capture {

/// When `device_holding` is next worth asking, in ticks. Once a driver is loaded, that is always.
inline std::atomic<std::int64_t> devices_due = 0;
inline bool may_have_devices(std::int64_t now) { return now >= devices_due.load(std::memory_order_relaxed); }

/// "CUDA", "HIP" or "Level Zero" if that address is in a GPU's memory, or is managed by its driver. Otherwise
/// null. It asks only a driver that the application has loaded, and neither starts one nor touches the
/// address.
const char* device_holding(const void* address);

}  // namespace a2av::capture
