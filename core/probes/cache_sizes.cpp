#include "core/probes/cache_sizes.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>

#include "core/preload/process.hpp"

namespace a2av::probes {

CacheSizes cache_sizes_in(const std::string& folder) {
  const auto field = [&](int index, const char* name) {
    const std::string text =
        preload::contents_of(folder + "/cache/index" + std::to_string(index) + "/" + name);
    return text.substr(0, text.find('\n'));
  };
  CacheSizes sizes;
  for (int index = 0; !field(index, "level").empty(); ++index) {
    const Bytes bytes = std::strtoull(field(index, "size").c_str(), nullptr, 10) << 10;
    const std::string cpus = field(index, "shared_cpu_list");
    const bool is_last = field(index + 1, "level").empty();
    if (field(index, "level") <= "2" && (!is_last || cpus == field(0, "shared_cpu_list"))) {
      sizes.core = std::max(sizes.core, bytes);
    } else if (bytes > 0) {
      sizes = {sizes.core, bytes, cpus};
    }
  }
  return sizes;
}

CacheSizes cache_sizes() {
  return cache_sizes_in("/sys/devices/system/cpu/cpu" + std::to_string(sched_getcpu()));
}

}  // namespace a2av::probes
