#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av {

/// How far clocks stray from the straight lines that were measured for them. NTP slews each host's own.
///
/// No message arrives before it was sent, which bounds one clock against another. In between, a clock is
/// taken to stray at most twice as fast as those bounds demand. All times are on the common clock, by the
/// lines.
class Wander {
 public:
  struct Line {
    /// When the clock was compared, and with what error. With one alone, its drift is not known.
    std::vector<std::pair<double, double>> comparisons;
    bool is_reference = false;
  };
  struct Message {
    Id from = 0;  ///< a clock, like the next
    Id to = 0;
    double sent_ns = 0;
    double received_ns = 0;
  };
  /// Callers take a sample if they have more.
  static constexpr double most_messages = 2e6;

  Wander(std::span<const Line> lines, std::vector<Message> messages);

  /// False if there are no messages, or no clock could explain them. Nothing else may then be asked.
  [[nodiscard]] bool is_known() const { return known_; }
  /// To be added to that time.
  [[nodiscard]] std::int64_t correction_ns(Id clock, std::int64_t time_ns) const;
  /// At worst, from the first message to the last.
  [[nodiscard]] std::int64_t error_ns(Id clock) const;

 private:
  struct Bounds {
    double low = 0;
    double high = 0;
  };
  /// A clock's pace lies within `doubt` of its `drift`, beside its wander.
  struct Pace {
    double drift = 0;
    double doubt = 0;
  };

  [[nodiscard]] Bounds& at(std::size_t moment, Id clock) { return bounds_[moment * paces_.size() + clock]; }
  [[nodiscard]] const Bounds& at(std::size_t moment, Id clock) const {
    return bounds_[moment * paces_.size() + clock];
  }
  [[nodiscard]] double speed_of(Id clock) const {
    return lines_[clock].is_reference ? 0 : speed_ + paces_[clock].doubt;
  }
  [[nodiscard]] std::span<const Message> messages_at(std::size_t moment) const;
  /// Bounds, that much later.
  [[nodiscard]] Bounds carried(Bounds bounds, Id clock, double by_ns) const;
  bool find_speed();
  bool find_bounds();
  bool tighten(std::size_t moment, std::size_t from_moment);
  void find_drifts();

  std::span<const Line> lines_;
  std::vector<Message> messages_;  ///< in the order of their sending
  std::size_t per_moment_ = 1;
  std::vector<double> moments_ns_;
  std::vector<Pace> paces_;
  std::vector<Bounds> bounds_;  ///< of the correction
  double speed_ = 0;
  bool known_ = false;
};

/// Assumed until messages tell better: the tolerance of an ordinary crystal.
inline constexpr double assumed_drift = 50e-6;

}  // namespace a2av
