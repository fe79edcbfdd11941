#include "core/trace/join/clocks.hpp"

#include <cmath>

#include "core/trace/validate.hpp"

namespace a2av {

Id Clocks::add(const RankLog& log) {
  const auto [entry, added] = numbers_.try_emplace(log.header.clock, static_cast<Id>(clocks_.size()));
  if (added) clocks_.emplace_back().wall_offset_ns = log.header.wall_ns - log.header.monotonic_ns;
  Clock& clock = clocks_[entry->second];
  if (log.clock_offsets.size() > clock.offsets.size()) clock.offsets = log.clock_offsets;
  clock.first_ns = std::min(clock.first_ns, log.began_ns);
  clock.last_ns =
      std::max(clock.last_ns, log.calls.empty() ? log.header.monotonic_ns : log.calls.back().exit_ns);
  return entry->second;
}

void Clocks::settle() {
  for (Clock& clock : clocks_) {
    if (clock.offsets.empty()) {
      // The wall clock orders the hosts roughly, but nothing says how well it was kept.
      const std::int64_t offset = clock.wall_offset_ns - clocks_[0].wall_offset_ns;
      clock.start.offset_ns = std::clamp(offset, -max_time_ns / 4, max_time_ns / 4);
      clock.error_ns = &clock == clocks_.data() ? 0 : unknown_clock_error;
      continue;
    }
    clock.start = clock.offsets.front();
    const ClockOffset& end = clock.offsets.back();
    clock.error_ns = std::max(clock.start.error_ns, end.error_ns);
    if (end.local_ns > clock.start.local_ns) {
      const double drift = static_cast<double>(end.offset_ns - clock.start.offset_ns) /
                           static_cast<double>(end.local_ns - clock.start.local_ns);
      clock.drift = std::clamp(drift, -1.0, 1.0);
    } else if (clock.error_ns > 0) {  // not rank 0's own clock
      clock.error_ns +=
          std::llround(assumed_drift * static_cast<double>(std::abs(clock.last_ns - clock.start.local_ns)));
    }
  }
  std::int64_t zero = INT64_MAX;
  for (Id id = 0; id < clocks_.size(); ++id) zero = std::min(zero, common_ns(id, clocks_[id].first_ns));
  zero_ns_ = zero;
}

std::vector<Wander::Line> Clocks::lines() const {
  std::vector<Wander::Line> lines;
  for (Id id = 0; const Clock& clock : clocks_) {
    if (clock.offsets.empty()) return {};
    Wander::Line& line = lines.emplace_back(Wander::Line{{}, clock.start.error_ns == 0});
    line.comparisons.emplace_back(common_ns(id, clock.start.local_ns), clock.start.error_ns);
    if (const ClockOffset& end = clock.offsets.back(); end.local_ns > clock.start.local_ns)
      line.comparisons.emplace_back(common_ns(id, end.local_ns), end.error_ns);
    ++id;
  }
  return lines;
}

std::int64_t Clocks::common_ns(Id clock, std::int64_t local_ns) const {
  const Clock& own = clocks_[clock];
  const auto drifted =
      static_cast<std::int64_t>(own.drift * static_cast<double>(local_ns - own.start.local_ns));
  return local_ns + own.start.offset_ns + drifted - zero_ns_;
}

}  // namespace a2av
