// A stand-in for CUDA's driver, or with HIP or LEVEL_ZERO defined for theirs. Its memory faults when the host
// touches it. The same bytes can be reached at `behind_device`, which gpu_aware_mpi.cpp does.

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

namespace {

constexpr std::size_t device_bytes = 1 << 30;
const int device_file = memfd_create("device", 0);

char* view(int protection) {
  if (ftruncate(device_file, device_bytes) != 0) std::abort();
  return static_cast<char*>(mmap(nullptr, device_bytes, protection, MAP_SHARED, device_file, 0));
}

char* const device = view(PROT_NONE);
char* const behind = view(PROT_READ | PROT_WRITE);
std::atomic<std::size_t> used = 0;
thread_local bool has_context = false;

bool is_on_device(const void* address) { return address >= device && address < device + device_bytes; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void* device_memory(std::size_t bytes) {
  has_context = true;
  const std::size_t first = used.fetch_add((bytes + 255) / 256 * 256);
  return first + bytes <= device_bytes ? device + first : nullptr;
}

/// Any other address stays as it is, and so do all for a thread that has not chosen its device.
void* behind_device(void* address) {
  return has_context && is_on_device(address) ? behind + (static_cast<char*>(address) - device) : address;
}

#if defined(HIP)
static int last_error = 0;

int hipPeekAtLastError() { return last_error; }

int hipGetLastError() {
  const int error = last_error;
  last_error = 0;
  return error;
}

int hipRuntimeGetVersion(int* version) {
  *version = 50'600'000;
  return 0;
}

/// With MANAGED set, it answers as ROCm 5.6 does for managed memory.
int hipPointerGetAttributes(int* attributes, const void* address) {
  if (!is_on_device(address)) return last_error = 1;
  attributes[std::getenv("MANAGED") == nullptr ? 0 : 6] = 1;
  return 0;
}
#elif defined(LEVEL_ZERO)
int zeInit(unsigned /*flags*/) { std::abort(); }

int zeDriverGet(unsigned* count, void** drivers) {
  *count = 1;
  drivers[0] = device;
  return 0;
}

int zeContextCreate(void* driver, const int* description, void** context) {
  *context = driver;
  return description[0] == 0xd ? 0 : 1;
}

int zeMemGetAllocProperties(void* context, const void* address, int* properties, void** /*device*/) {
  if (context != device || properties[0] != 0x17) return 1;
  properties[4] = is_on_device(address) ? 2 : 0;
  return 0;
}
#else
static std::vector<std::function<void()> > queued;
static int chosen = 0;

/// GPUS says how many there are. Without it, nobody is to start the driver.
int cuInit(unsigned /*flags*/) {
  if (std::getenv("GPUS") == nullptr) std::abort();
  return std::atoi(std::getenv("GPUS")) > 0 ? 0 : 100;
}

int cuGetErrorString(int /*status*/, const char** text) {
  *text = "no CUDA-capable device is detected";
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = std::atoi(std::getenv("GPUS"));
  return 0;
}

int cuDeviceGet(int* handle, int number) {
  *handle = chosen = number;
  return 0;
}

int cuDeviceGetName(char* name, int length, int handle) {
  std::snprintf(name, static_cast<std::size_t>(length), "Stand-in %d", handle);
  return 0;
}

int cuDeviceGetUuid(char* uuid, int handle) {
  std::memset(uuid, handle, 16);
  return 0;
}

int cuDevicePrimaryCtxRetain(void** context, int /*handle*/) {
  *context = &chosen;
  return 0;
}

int cuCtxSetCurrent(void* context) {
  has_context = context == &chosen;
  return 0;
}

int cuMemAlloc_v2(void** address, std::size_t bytes) {
  if (!has_context) return 201;
  return (*address = device_memory(bytes)) == nullptr ? 2 : 0;
}

int cuMemFree_v2(void* address) { return is_on_device(address) ? 0 : 1; }

// Nothing happens until the stream is waited for.

int cuMemsetD8_v2(void* address, unsigned char value, std::size_t bytes) {
  queued.emplace_back([=] { std::memset(behind_device(address), value, bytes); });
  return 0;
}

int cuMemcpyAsync(void* to, void* from, std::size_t bytes, void* /*stream*/) {
  queued.emplace_back([=] { std::memcpy(behind_device(to), behind_device(from), bytes); });
  return 0;
}

int cuStreamSynchronize(void* /*stream*/) {
  for (const auto& step : queued) step();
  queued.clear();
  return 0;
}

int cuPointerGetAttribute(unsigned* value, int attribute, const void* address) {
  if (attribute != 2 || !is_on_device(address)) return 1;
  *value = 2;
  return 0;
}
#endif
}
// NOLINTEND(readability-identifier-naming)
