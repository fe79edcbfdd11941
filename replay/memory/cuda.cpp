// The driver is loaded at run time, so that a2av builds and runs without CUDA. Its handles and device
// addresses are each one word, and its status is 0 for success.

#include "replay/memory/cuda.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "core/base/error.hpp"
#include "core/base/machine.hpp"
#include "core/base/units.hpp"

namespace a2av::replay {
namespace {

using exchange::Block;

/// It is never closed.
void* cuda_driver() {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) fail("{} has no CUDA driver (libcuda.so.1)", host_name());
  return driver;
}

template <class... Args>
class DriverFunction {
 public:
  explicit DriverFunction(const char* name)
      : name_(name), function_(reinterpret_cast<int (*)(Args...)>(dlsym(cuda_driver(), name))) {
    if (function_ == nullptr) fail("the CUDA driver on {} is too old: it has no {}", host_name(), name);
  }

  int status_of(Args... args) const { return function_(args...); }
  void operator()(Args... args) const {
    const int status = function_(args...);
    if (status == 0) return;
    const char* text = nullptr;
    DriverFunction<int, const char**>("cuGetErrorString").status_of(status, &text);
    fail("CUDA's {} fails on {}: {}", name_, host_name(), text == nullptr ? std::to_string(status) : text);
  }

 private:
  const char* name_;
  int (*function_)(Args...);
};

template <class... Args>
void call_driver(const char* name, Args... args) {
  const DriverFunction<Args...> function(name);
  function(args...);
}

std::atomic<std::uintptr_t> lowest_address = UINTPTR_MAX;
std::atomic<std::uintptr_t> highest_address = 0;

class CudaMemory final : public exchange::Memory {
 public:
  /// It uses the device's primary context, as CUDA's runtime does. That stays until the process ends, since
  /// MPI needs it in MPI_Finalize.
  explicit CudaMemory(int device) {
    call_driver("cuDevicePrimaryCtxRetain", &context_, device);
    enter_thread();
  }

  Block allocate(Bytes size) override {
    constexpr int out_of_memory = 2;
    size = std::max<Bytes>(size, 1);
    std::byte* data = nullptr;
    const int status = allocate_.status_of(&data, size);
    if (status == out_of_memory) {
      fail("a buffer of {} does not fit on a GPU of {}; use more GPUs, or lower --scale-bytes",
           format_bytes(static_cast<double>(size)), host_name());
    }
    if (status != 0) allocate_(&data, size);
    const auto address = reinterpret_cast<std::uintptr_t>(data);
    lowest_address = std::min(lowest_address.load(), address);
    highest_address = std::max(highest_address.load(), address + size);
    Block block{{data, [release = release_](std::byte* own) { release.status_of(own); }}, size};
    set_(data, 1, size);
    finish_copies();
    return block;
  }

  void copy(std::byte* to, const std::byte* from, Bytes bytes) override { copy_(to, from, bytes, nullptr); }
  void finish_copies() override { synchronise_(nullptr); }
  void enter_thread() override { call_driver("cuCtxSetCurrent", context_); }

 private:
  void* context_ = nullptr;
  DriverFunction<std::byte**, std::size_t> allocate_{"cuMemAlloc_v2"};
  DriverFunction<std::byte*> release_{"cuMemFree_v2"};
  DriverFunction<std::byte*, unsigned char, std::size_t> set_{"cuMemsetD8_v2"};
  // The last argument of these two is the stream.
  DriverFunction<std::byte*, const std::byte*, std::size_t, void*> copy_{"cuMemcpyAsync"};
  DriverFunction<void*> synchronise_{"cuStreamSynchronize"};
};

}  // namespace

Gpu open_cuda(Id number) {
  call_driver("cuInit", 0U);
  int count = 0;
  call_driver("cuDeviceGetCount", &count);
  if (count == 0) fail("CUDA shows no GPU on {}", host_name());
  int device = 0;
  call_driver("cuDeviceGet", &device, static_cast<int>(number % static_cast<Id>(count)));
  std::array<char, 256> name{};
  call_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
  // The second version tells the parts of a divided GPU apart.
  std::string uuid(16, '\0');
  call_driver(
      dlsym(cuda_driver(), "cuDeviceGetUuid_v2") == nullptr ? "cuDeviceGetUuid" : "cuDeviceGetUuid_v2",
      uuid.data(), device);
  return {std::make_unique<CudaMemory>(device), name.data(), std::move(uuid)};
}

bool is_near_cuda_memory(const void* address) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  return number >= lowest_address && number < highest_address;
}

}  // namespace a2av::replay
