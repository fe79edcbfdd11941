#pragma once

#include <cstdint>

#include "core/base/clock.hpp"
#include "core/probes/mapping.hpp"

namespace a2av::probes {

inline constexpr Bytes line_bytes = 64;

/// The processor's own counter, read after all that came before and before all that follows.
[[gnu::always_inline]] inline std::int64_t ticks() {
#if defined(__x86_64__)
  __builtin_ia32_lfence();
  const auto now = static_cast<std::int64_t>(__builtin_ia32_rdtsc());
  __builtin_ia32_lfence();
  return now;
#elif defined(__aarch64__)
  std::int64_t now = 0;
  asm volatile("dsb ld\n isb\n mrs %0, cntvct_el0\n isb" : "=r"(now) : : "memory");
  return now;
#else
  return monotonic_ns();
#endif
}

/// Visits each of `count` places once, in no steady order, which a prefetcher would follow, even across
/// pages. `count` is a power of 2.
constexpr std::size_t scattered(std::size_t step, std::size_t count) { return step * (step + 1) / 2 % count; }

/// Sends the lines of these bytes out of every cache, where the processor can. End with `finish_flushing`.
void flush_lines(const std::byte* first, Bytes bytes);
void finish_flushing();
/// Brings the lines of these bytes into the core's cache, as written, and leaves their values.
void rewrite_lines(std::byte* first, Bytes bytes);

/// Displaces what the caches and the branch predictor hold, by walking through data and code of its own.
class CacheSweeper {
 public:
  /// It can reach `deepest()`: through the core's caches, and this process's part of the shared one. Nothing
  /// is mapped yet.
  explicit CacheSweeper(Bytes shared_bytes);

  [[nodiscard]] Bytes bytes_needed() const { return all_bytes_; }
  void allocate();

  /// A `depth` of 1 displaces all of the core's own caches, and more goes on into the shared cache.
  void sweep_data(double depth) const;
  /// Displaces all of the branch predictor.
  static void sweep_code();
  /// Leaves the lines that `touch` touches in the shared cache. That may pass over a line until it has been
  /// asked for twice.
  template <class Touch>
  void move_to_shared(Touch touch) const {
    for (const double depth : {0.5, 1.0}) {
      touch();
      sweep_data(depth);
    }
  }
  [[nodiscard]] double deepest() const;
  /// What a depth of 1 walks through.
  [[nodiscard]] Bytes core_bytes() const { return core_bytes_; }

 private:
  Bytes core_bytes_;
  Bytes all_bytes_;
  Mapping data_;
};

}  // namespace a2av::probes
