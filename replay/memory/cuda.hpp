#pragma once

#include <memory>
#include <string>

#include "exchange/methods/memory.hpp"

namespace a2av::replay {

struct Gpu {
  std::unique_ptr<exchange::Memory> memory;
  std::string name;
  std::string uuid;
};

/// Loads NVIDIA's driver, and takes one of the devices that it shows, in turn by `number`. Throws an Error if
/// there is none.
Gpu open_cuda(Id number);

/// Whether the address lies among those that `open_cuda`'s memory has given out. A signal handler may ask.
bool is_near_cuda_memory(const void* address);

}  // namespace a2av::replay
