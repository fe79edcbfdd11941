#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "capture/entries.hpp"

namespace a2av::capture {

/// The return addresses above a frame, and where on the stack each is kept.
struct CallStack {
  static constexpr std::size_t max_depth = 12;
  std::size_t depth = 0;
  std::array<std::uintptr_t, max_depth> returns{};
  std::array<const std::uintptr_t*, max_depth> slots{};

  /// Whether this thread's stack still holds those addresses. A dozen loads instead of an unwind.
  [[nodiscard]] bool is_current() const;
};

/// Unwinds the calling thread's stack, from just above `frame`.
CallStack unwind_above(const void* frame);

/// Whether that call is on the calling thread's stack. What the stack's memory holds would not tell: an
/// abandoned frame can lie untouched inside a later one.
bool is_inside(const Caller& caller);

struct ModuleAddress {
  const char* module = nullptr;  ///< the loader's name for it; null if none holds the address
  std::uintptr_t address = 0;    ///< as the file numbers it, whatever address it was loaded at
};

ModuleAddress locate(std::uintptr_t address);
/// Of a located module's file.
std::string path_of(const char* module);

/// Numbers the stacks from which functions are called, and unwinds each only once. It uses no floating point.
class StackCache {
 public:
  struct Known {
    const Function* function = nullptr;
    const void* frame = nullptr;  ///< null if it stands for any stack
    CallStack stack{};
    std::uint32_t site = 0;       ///< for the cache's owner
    std::uint32_t next = 0;       ///< in its bucket
    std::uint32_t successor = 0;  ///< that was asked for after it, the last time
  };

  /// From 1. Once the cache is full, the number is that of the function with no stack.
  std::uint32_t number_of(const Interception& call) {
    const std::uint32_t likely = known_[last_].successor;
    const Known& known = known_[likely];
    if (known.frame == call.frame && known.function == call.function && known.stack.is_current()) [[likely]]
      return last_ = likely;
    return search(call);
  }

  /// What unwinding has taken since this was last asked.
  std::int64_t take_unwinding_ticks() { return std::exchange(unwinding_ticks_, 0); }

  Known& operator[](std::uint32_t number) { return known_[number]; }
  /// From number 1 on.
  [[nodiscard]] std::span<const Known> all() const { return std::span(known_).subspan(1); }

 private:
  std::uint32_t search(const Interception& call);
  std::uint32_t find_or_add(const Interception& call);

  std::vector<Known> known_{1};
  std::array<std::uint16_t, 1 << 11> buckets_{};
  std::array<std::uint16_t, most_functions> without_stack_{};
  std::uint32_t last_ = 0;
  std::int64_t unwinding_ticks_ = 0;
};

}  // namespace a2av::capture
