#include "capture/log/devices.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace a2av::capture {
namespace {

enum Driver { cuda, hip, hsa };
constexpr std::array<std::string_view, 3> driver_files{"libcuda.so", "libamdhip64.so", "libhsa-runtime64.so"};

/// Each is kept open, once it is found.
std::array<std::atomic<void*>, driver_files.size()> drivers{};
std::atomic<std::uint64_t> loads_seen = 0;

/// Looks again only if a library has been loaded meanwhile.
void find_drivers() {
  struct Search {
    bool begun = false;
    std::array<std::string, driver_files.size()> paths;
  } search;
  const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    auto& [begun, paths] = *static_cast<Search*>(data);
    if (!begun && loads_seen.exchange(info->dlpi_adds) == info->dlpi_adds) return 1;
    begun = true;
    const std::string_view path = info->dlpi_name;
    for (std::size_t each = 0; each < paths.size(); ++each) {
      if (path.substr(path.rfind('/') + 1).starts_with(driver_files[each])) paths[each] = path;
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  for (std::size_t each = 0; each < drivers.size(); ++each) {
    if (!search.paths[each].empty() && drivers[each] == nullptr)
      drivers[each] = dlopen(search.paths[each].c_str(), RTLD_LAZY | RTLD_NOLOAD);
  }
}

/// Their status is 0 for success. This is -1 if there is no such function.
template <class... Args>
int ask(Driver driver, const char* name, Args... args) {
  void* function = drivers[driver] == nullptr ? nullptr : dlsym(drivers[driver], name);
  if (function == nullptr && drivers[driver] != nullptr) dlerror();
  return function == nullptr ? -1 : reinterpret_cast<int (*)(Args...)>(function)(args...);
}

/// Managed memory is of the device's type too.
bool is_cuda_memory(const void* address) {
  constexpr int memory_type = 2;
  constexpr unsigned on_device = 2;
  unsigned type = 0;
  return ask(cuda, "cuPointerGetAttribute", &type, memory_type, address) == 0 && type == on_device;
}

/// Any call of HIP starts it, and a failed one sets the error that the application reads next.
bool is_hip_memory(const void* address) {
  constexpr int hsa_major_version = 0;
  std::uint16_t unused = 0;
  int version = 0;
  if (ask(hsa, "hsa_system_get_info", hsa_major_version, &unused) > 0 || ask(hip, "hipPeekAtLastError") > 0 ||
      ask(hip, "hipRuntimeGetVersion", &version) != 0)
    return false;
  alignas(void*) std::array<int, 32> attributes{};  // the type comes first
  if (ask(hip, "hipPointerGetAttributes", attributes.data(), address) != 0) {
    ask(hip, "hipGetLastError");
    return false;
  }
  // ROCm 6 numbered the types anew. Before it the host's was 0, and from it on 0 and 1 are.
  return attributes[0] > (version >= 60'000'000 ? 1 : 0);
}

}  // namespace

const char* device_holding(const void* address) {
  find_drivers();
  return is_cuda_memory(address) ? "CUDA" : is_hip_memory(address) ? "HIP" : nullptr;
}

}  // namespace a2av::capture
