#include "capture/log/devices.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <string>
#include <string_view>

#include "capture/log/summary.hpp"

namespace a2av::capture {
namespace {

enum Driver { cuda, hip, hsa, level_zero };
constexpr auto driver_files = std::to_array<std::string_view>(
    {"libcuda.so", "libamdhip64.so", "libhsa-runtime64.so", "libze_loader.so"});

/// Between two searches for a driver. Loading one takes far longer.
constexpr std::int64_t ticks_between_searches = 50'000;

/// Each is kept open, once it is found.
std::array<std::atomic<void*>, driver_files.size()> drivers{};
std::atomic<std::uint64_t> loads_seen = 0;

/// Looks again only if a library has been loaded meanwhile. Returns whether there is any.
bool find_drivers() {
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
  return std::ranges::any_of(drivers, [](const std::atomic<void*>& driver) { return driver != nullptr; });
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
  struct {
    int type = 0;
    int device = 0;
    std::array<void*, 2> pointers{};
    int is_managed = 0;
    std::array<int, 25> more{};
  } attributes;
  if (ask(hip, "hipPointerGetAttributes", &attributes, address) != 0) {
    ask(hip, "hipGetLastError");
    return false;
  }
  // ROCm 6 numbered the types anew. Before it the host's was 0, and from it on 0 and 1 are. ROCm 5.6 gives
  // managed memory the host's type.
  return attributes.type > (version >= 60'000'000 ? 1 : 0) || attributes.is_managed != 0;
}

/// Every structure of Level Zero begins so.
struct Tagged {
  int structure_type = 0;
  void* next = nullptr;
};

/// A driver knows an allocation in any of its contexts, so each gets one of ours. Until the application has
/// started Level Zero, it lists no driver.
bool is_level_zero_memory(const void* address) {
  constexpr int context_description = 0xd;
  constexpr int allocation_properties = 0x17;
  constexpr int device_memory = 2;  // shared memory is next
  static std::mutex mutex;
  static std::array<void*, 8> contexts{};
  if (drivers[level_zero] == nullptr) return false;
  const std::lock_guard lock(mutex);
  std::array<void*, contexts.size()> handles{};
  std::uint32_t count = handles.size();
  if (ask(level_zero, "zeDriverGet", &count, handles.data()) != 0) return false;
  for (std::size_t each = 0; each < std::min<std::size_t>(count, handles.size()); ++each) {
    struct {
      Tagged tag{context_description};
      std::uint32_t flags = 0;
    } description;
    if (contexts[each] == nullptr &&
        ask(level_zero, "zeContextCreate", handles[each], &description, &contexts[each]) != 0)
      continue;
    struct {
      Tagged tag{allocation_properties};
      int type = 0;
      std::array<std::uint64_t, 2> more{};
    } properties;
    if (ask(level_zero, "zeMemGetAllocProperties", contexts[each], address, &properties, nullptr) == 0 &&
        properties.type >= device_memory)
      return true;
  }
  return false;
}

struct KnownAddress {
  const void* address;
  const char* device;
};
/// Asking a driver takes longer than a small message.
thread_local std::array<KnownAddress, 256> known_addresses{};

}  // namespace

const char* device_holding(const void* address) {
  KnownAddress& known = known_addresses[reinterpret_cast<std::uintptr_t>(address) * 0x9E3779B97F4A7C15 >> 56];
  if (known.address == address && devices_due.load(std::memory_order_relaxed) == INT64_MIN)
    return known.device;
  if (!find_drivers()) {
    devices_due.store(quick_ticks() + ticks_between_searches, std::memory_order_relaxed);
    return nullptr;
  }
  devices_due.store(INT64_MIN, std::memory_order_relaxed);
  known = {address, is_cuda_memory(address)         ? cuda_device
                    : is_hip_memory(address)        ? "HIP"
                    : is_level_zero_memory(address) ? "Level Zero"
                                                    : nullptr};
  return known.device;
}

}  // namespace a2av::capture
