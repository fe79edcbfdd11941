// A stand-in for CUDA's driver, or with HIP defined for HIP's. Its memory faults when the host touches it.

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>

namespace {

constexpr std::size_t device_bytes = 64 << 20;
char* device = nullptr;

bool is_on_device(const void* address) {
  return device != nullptr && address >= device && address < device + device_bytes;
}

[[maybe_unused]] int last_error = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void* device_memory() {
  device = static_cast<char*>(mmap(nullptr, device_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  return device;
}

#ifdef HIP
int hipPeekAtLastError() { return last_error; }

int hipGetLastError() {
  const int error = last_error;
  last_error = 0;
  return error;
}

int hipRuntimeGetVersion(int* version) {
  *version = 50'700'000;
  return 0;
}

int hipPointerGetAttributes(int* type, const void* address) {
  if (!is_on_device(address)) return last_error = 1;
  *type = 1;
  return 0;
}
#else
int cuInit(unsigned /*flags*/) { std::abort(); }

int cuPointerGetAttribute(unsigned* value, int attribute, const void* address) {
  if (attribute != 2 || !is_on_device(address)) return 1;
  *value = 2;
  return 0;
}
#endif
}
// NOLINTEND(readability-identifier-naming)
