#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/base/named.hpp"
#include "core/trace/call_times.hpp"

namespace a2av::replay {

enum class Sync { clock, barrier };
inline constexpr auto sync_names =
    std::to_array<Named<Sync>>({{"clock", Sync::clock}, {"barrier", Sync::barrier}});

/// How the ranks start a call together, and how far apart they may be. That *skew* is between their starts,
/// less the delays that they were given. The early ranks wait for the late one, so it adds to the call's
/// time.
struct StartRule {
  Sync sync = Sync::barrier;
  double harmless_s = INFINITY;  ///< skew up to this is as good as none
  double share = INFINITY;       ///< beyond that, a sample is kept up to this share of the call's own length
};

struct Measured {
  CallTimes times;
  double doubt_s = 0;   ///< how much of the time may be skew
  bool missed = false;  ///< too much, so it is no sample
};

Measured judge(const StartRule& rule, const CallTimes& times, double skew_s);

/// Relaxes the rule while too many starts are missed: first the share, and then from the clock to a barrier,
/// after which none is. On thousands of ranks, or on a busy machine, some rank is nearly always late.
class StartPolicy {
 public:
  /// A `chosen` way to start is never left.
  StartPolicy(std::optional<Sync> chosen, bool oversubscribed);

  [[nodiscard]] const StartRule& rule() const { return rule_; }
  [[nodiscard]] bool fell_back() const { return fell_back_; }
  /// Call it with the calls of one task.
  void observe(std::span<const Measured> calls);
  /// Goes to the barrier now, unless the clock was chosen.
  void fall_back();

 private:
  StartRule rule_;
  bool may_fall_back_;
  bool fell_back_ = false;
  std::uint64_t starts_ = 0;  ///< under this rule
  std::uint64_t missed_ = 0;
};

}  // namespace a2av::replay
