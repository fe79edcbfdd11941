#pragma once

#include <utility>

#include "core/base/clock.hpp"

namespace a2av::replay {

/// Stands in for an application's computing. Only time on the core counts towards it. So it ends later where
/// the kernel takes the core for a network's packets, as computing does and a wait on the clock does not.
class Work {
 public:
  void owe(std::int64_t time_ns) { owed_ns_ += time_ns; }
  /// Negative if getting ready for calls took longer than the computing before them.
  [[nodiscard]] std::int64_t owed_ns() const { return owed_ns_; }

  /// All that the rank has done since `since_ns` counts too. Returns the time.
  std::int64_t finish(std::int64_t since_ns) {
    std::int64_t now_ns = monotonic_ns();
    for (owed_ns_ -= now_ns - since_ns; owed_ns_ > 0;) {
      const std::int64_t before_ns = std::exchange(now_ns, monotonic_ns());
      if (now_ns - before_ns <= longest_turn_ns_) owed_ns_ -= now_ns - before_ns;
    }
    return now_ns;
  }

 private:
  /// Any turn of the loop that takes longer was interrupted.
  static std::int64_t calibrate() {
    constexpr std::int64_t least_ns = 500;
    std::array<std::int64_t, 101> turns_ns{};
    std::int64_t now_ns = monotonic_ns();
    for (std::int64_t& turn_ns : turns_ns) {
      const std::int64_t before_ns = now_ns;
      while (now_ns == before_ns) now_ns = monotonic_ns();
      turn_ns = now_ns - before_ns;
    }
    std::ranges::sort(turns_ns);
    return least_ns + 4 * turns_ns[turns_ns.size() / 2];
  }

  std::int64_t longest_turn_ns_ = calibrate();
  std::int64_t owed_ns_ = 0;
};

}  // namespace a2av::replay
