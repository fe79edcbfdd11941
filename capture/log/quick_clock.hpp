#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "base/clock.hpp"

namespace a2av::capture {

/// The monotonic clock at a third of the cost, for calls that follow each other closely. Within about 100 us
/// of a real reading, the processor's time-stamp counter gives the time since. That is done only where the
/// kernel derives the monotonic clock from that counter itself. It never runs backwards.
class QuickClock {
 public:
  /// With `threads`, every reading is a real one, and the clock is thread-safe.
  explicit QuickClock(bool threads);

  void allow_threads() { enabled_ = false; }

  std::int64_t now_ns() {
    if (!enabled_.load(std::memory_order_relaxed)) return monotonic_ns();
    const std::uint64_t ticks = read_counter();
    const std::uint64_t since = ticks - anchor_.ticks;
    const std::int64_t now = since < reach_
                                 ? anchor_.ns + static_cast<std::int64_t>(since * ns_per_tick_ >> 32)
                                 : read_and_anchor(ticks);
    return last_ns_ = std::max(last_ns_, now);
  }

 private:
  struct Reading {
    std::uint64_t ticks = 0;
    std::int64_t ns = 0;
  };

  static std::uint64_t read_counter() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
  }
  std::int64_t read_and_anchor(std::uint64_t ticks_before);

  std::atomic<bool> enabled_;
  Reading anchor_;
  Reading calibrated_;
  std::uint64_t reach_ = 0;        ///< in ticks; 0 while there is no good anchor
  std::uint64_t ns_per_tick_ = 0;  ///< with 32 bits of fraction
  std::int64_t last_ns_ = 0;
};

}  // namespace a2av::capture
