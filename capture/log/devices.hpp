#pragma once

namespace a2av::capture {

/// "CUDA" or "HIP" if that address is in a GPU's memory, or is managed by its driver. Otherwise null.
/// It asks only a driver that the application has loaded, and neither starts one nor touches the address.
const char* device_holding(const void* address);

}  // namespace a2av::capture
