#pragma once

#include <map>
#include <vector>

#include "core/trace/join/rank_log.hpp"
#include "core/trace/join/wander.hpp"

namespace a2av {

/// Puts the times of all ranks on one clock, on which the first MPI_Init returned at 0.
class Clocks {
 public:
  /// Notes what the log knows of its clock, and returns that clock's number. Add all logs, then `settle`.
  Id add(const RankLog& log);
  void settle();

  [[nodiscard]] std::int64_t common_ns(Id clock, std::int64_t local_ns) const;
  /// Of the common clock, over this one's.
  [[nodiscard]] double rate(Id clock) const {
    constexpr std::int64_t long_ns = 1'000'000'000'000;
    return static_cast<double>(common_ns(clock, long_ns) - common_ns(clock, 0)) / long_ns;
  }
  /// How far `common_ns` may be off, or `unknown_clock_error`.
  [[nodiscard]] std::int64_t error_ns(Id clock) const { return clocks_[clock].error_ns; }
  /// Per clock; none unless all were compared.
  [[nodiscard]] std::vector<Wander::Line> lines() const;

 private:
  struct Clock {
    std::vector<ClockOffset> offsets;
    std::int64_t wall_offset_ns = 0;
    std::int64_t first_ns = INT64_MAX;
    std::int64_t last_ns = INT64_MIN;
    ClockOffset start;
    double drift = 0;
    std::int64_t error_ns = 0;
  };

  std::map<std::uint64_t, Id> numbers_;
  std::vector<Clock> clocks_;
  std::int64_t zero_ns_ = 0;
};

}  // namespace a2av
