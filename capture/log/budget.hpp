#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace a2av::capture {

/// Keeps some work to a share of the time that passes. What goes unspent is saved, up to a limit, because
/// calls come in bursts. Threads that spend at once may be charged for only one of them.
class Budget {
 public:
  /// Enough for a short program's first few calls.
  static constexpr std::int64_t advance_ns = 200'000;
  static constexpr std::int64_t most_saved_ns = 5'000'000;

  /// The share is one in `parts`, and `first_ns` may be spent at once.
  Budget(std::int64_t now_ns, std::int64_t parts, std::int64_t first_ns = advance_ns)
      : parts_(parts), from_ns_(now_ns - first_ns * parts) {}

  [[nodiscard]] bool allows(std::int64_t now_ns) const {
    return now_ns >= from_ns_.load(std::memory_order_relaxed);
  }
  /// Negative after an overdraft.
  [[nodiscard]] std::int64_t left_ns(std::int64_t now_ns) const {
    return std::min(most_saved_ns, (now_ns - from_ns_.load(std::memory_order_relaxed)) / parts_);
  }

  void charge(std::int64_t now_ns, std::int64_t spent_ns) {
    // Work that took this long was interrupted, and must not end all work for long.
    from_ns_.store(now_ns - (left_ns(now_ns) - std::min(spent_ns, advance_ns)) * parts_,
                   std::memory_order_relaxed);
  }

 private:
  std::int64_t parts_;
  std::atomic<std::int64_t> from_ns_;
};

}  // namespace a2av::capture
