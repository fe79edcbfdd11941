#include "replay/rounds/start_rule.hpp"

#include <algorithm>

namespace a2av::replay {
namespace {

/// A spinning rank is off by one reading of the clock. More than this means that it was late or interrupted.
constexpr double spinning_skew_s = 1e-6;
constexpr double sleeping_skew_s = 500e-6;
/// The first is what a tight interval reaches.
constexpr double strict_share = 0.02;
constexpr double lenient_share = 0.1;
/// Fewer than this may be chance, even if they are over a third of the starts.
constexpr std::uint64_t min_misses = 12;

}  // namespace

Measured judge(const StartRule& rule, const CallTimes& times, double skew_s) {
  if (skew_s <= rule.harmless_s) return {times};
  return {times, skew_s, std::isfinite(rule.share) && skew_s > rule.share * (times.time - skew_s)};
}

StartPolicy::StartPolicy(std::optional<Sync> chosen, bool oversubscribed) : may_fall_back_(!chosen) {
  // Spinning to a deadline starves the ranks that share the core.
  if (chosen.value_or(oversubscribed ? Sync::barrier : Sync::clock) == Sync::clock)
    rule_ = {Sync::clock, oversubscribed ? sleeping_skew_s : spinning_skew_s, strict_share};
}

void StartPolicy::observe(std::span<const Measured> calls) {
  starts_ += calls.size();
  missed_ += static_cast<std::uint64_t>(std::ranges::count_if(calls, &Measured::missed));
  if (missed_ < min_misses || 3 * missed_ <= starts_) return;
  starts_ = missed_ = 0;
  if (rule_.share == strict_share) {
    rule_.share = lenient_share;
  } else {
    fall_back();
  }
}

void StartPolicy::fall_back() {
  if (!may_fall_back_ || rule_.sync == Sync::barrier) return;
  rule_ = {Sync::barrier, rule_.harmless_s, INFINITY};
  fell_back_ = true;
}

}  // namespace a2av::replay
