#pragma once

#include <string>

#include "core/base/ids.hpp"

namespace a2av::probes {

/// The defaults stand for caches that Linux does not list, such as the system cache of some Arm processors.
struct CacheSizes {
  Bytes core = 512 << 10;
  Bytes shared = 16 << 20;
  std::string sharing_cpus{};  ///< as in "0-7,64-71"; empty if all may share it
};

/// From a CPU's folder in sysfs.
CacheSizes cache_sizes_in(const std::string& folder);
/// Of the CPU that this thread is on.
CacheSizes cache_sizes();

}  // namespace a2av::probes
