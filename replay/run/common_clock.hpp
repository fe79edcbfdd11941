#pragma once

#include <vector>

#include "core/base/clock.hpp"
#include "replay/world/world.hpp"

namespace a2av::replay {

/// Process 0's clock, as every process estimates it.
class CommonClock {
 public:
  /// Collective.
  CommonClock();

  [[nodiscard]] std::int64_t common_ns(std::int64_t local_ns) const {
    return local_ns + offset_.offset_ns +
           static_cast<std::int64_t>(drift_ * static_cast<double>(local_ns - offset_.local_ns));
  }
  /// Whether clocks may have drifted apart since they were compared.
  [[nodiscard]] bool due() const { return several_ && monotonic_ns() > due_ns_; }
  /// Collective.
  void compare();
  /// How far two ranks' readings typically may be apart, in seconds. The same on every rank.
  [[nodiscard]] double error() const;

 private:
  bool several_ = false;
  OwnedComm same_clock_;
  OwnedComm leaders_;  ///< the first process of each clock
  ClockOffset first_;
  ClockOffset offset_;
  double drift_ = 0;
  std::int64_t due_ns_ = 0;
  std::vector<double> errors_;
};

}  // namespace a2av::replay
