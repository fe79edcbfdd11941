#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace a2av::capture {

/// A handle is an int in MPICH and a pointer in Open MPI.
inline std::uint64_t bits_of(int handle) { return static_cast<std::uint32_t>(handle); }
inline std::uint64_t bits_of(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

/// False for a handle that MPI would refuse, as far as its bits show. `null` is the null handle of its kind.
inline bool may_be_valid(const void* handle, const void* null) { return handle != nullptr && handle != null; }
/// MPICH's top two bits are 0 only in a null handle, and the next four give its kind.
inline bool may_be_valid(int handle, int null) {
  return bits_of(handle) >> 30 != 0 && (bits_of(handle ^ null) >> 26 & 15) == 0;
}

/// What each thread last found for a few handles. There is one cache for each `T`.
template <class T>
class HandleCache {
 public:
  /// Call it before any handle can take on another meaning.
  void forget_all() { ++generation_; }
  /// Take it before looking for what is to be stored.
  [[nodiscard]] std::uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

  [[nodiscard]] T* find(std::uint64_t handle) const {
    const std::uint64_t now = generation();
    for (const CachedHandle& entry : own().entries) {
      if (entry.handle == handle && entry.generation == now) return entry.value;
    }
    return nullptr;
  }

  T* store(std::uint64_t handle, T* value, std::uint64_t generation) {
    Entries& all = own();
    all.entries[all.stored++ % all.entries.size()] = {handle, generation, value};
    return value;
  }

 private:
  struct CachedHandle {
    std::uint64_t handle;
    std::uint64_t generation;
    T* value;
  };
  struct Entries {
    std::array<CachedHandle, 8> entries;
    std::size_t stored;
  };

  static Entries& own() {
    thread_local Entries entries{};
    return entries;
  }

  std::atomic<std::uint64_t> generation_ = 1;
};

}  // namespace a2av::capture
