#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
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
  std::string path;
  std::uintptr_t address = 0;  ///< as the file numbers it, whatever address it was loaded at
};

ModuleAddress locate(std::uintptr_t address);

/// Remembers a bounded number of stacks, by the frame that they start above.
class StackCache {
 public:
  /// The site stored for the current stack, or 0.
  std::uint32_t find(const void* frame);
  void store(const void* frame, const CallStack& stack, std::uint32_t site);

 private:
  struct KnownStack {
    CallStack stack;
    std::uint32_t site = 0;
  };
  std::unordered_map<const void*, std::vector<KnownStack>> by_frame_;
  std::size_t stored_ = 0;
  const void* last_frame_ = nullptr;
  const KnownStack* last_ = nullptr;
};

}  // namespace a2av::capture
