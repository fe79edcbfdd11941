#pragma once

#include <span>
#include <vector>

#include "core/base/quantile.hpp"
#include "core/trace/stand_ins.hpp"

namespace a2av {

/// The times of one call, in seconds; `unknown` where they were not measured.
struct CallTimes {
  double time = unknown;      ///< the longest time inside MPI
  double mean = unknown;      ///< the same, averaged over the ranks
  double wait = unknown;      ///< averaged over the ranks
  double transfer = unknown;  ///< from the last entry to the last exit; blocking calls only
};

/// One rank's wait, given the last rank's entry.
inline std::int64_t wait_ns(Span span, std::int64_t last_enter_ns) {
  return std::clamp(last_enter_ns, span.enter_ns, span.exit_ns) - span.enter_ns;
}

/// What a call costs a rank. Between the start of a nonblocking one and its Wait, the rank computes.
struct InsideMpi {
  InsideMpi(Span span, const Flight* flight) : spans{span, Span{span.exit_ns, span.exit_ns}} {
    if (flight == nullptr) return;
    spans[0].exit_ns = std::min(span.enter_ns + flight->returned_ns, span.exit_ns);
    spans[1].enter_ns = std::clamp(span.enter_ns + flight->awaited_ns, spans[0].exit_ns, span.exit_ns);
  }

  [[nodiscard]] std::int64_t ns() const { return waited_ns(INT64_MAX); }
  [[nodiscard]] std::int64_t waited_ns(std::int64_t last_enter_ns) const {
    return wait_ns(spans[0], last_enter_ns) + wait_ns(spans[1], last_enter_ns);
  }

  std::array<Span, 2> spans;
};

/// Of a call that was timed.
inline InsideMpi inside_mpi(const Trace& trace, Id call, std::size_t position) {
  return {trace.timings.spans[trace.timings.calls[call].first + position],
          trace.calls[call].form.mode == Mode::blocking
              ? nullptr
              : find_of_rank(trace.timings.flights, call, static_cast<Rank>(position))};
}

/// Adds up one rank's spans, and counts once what overlaps. They must come in the order of their entries.
class SpanUnion {
 public:
  void add(Span span) {
    ns_ += std::max<std::int64_t>(0, span.exit_ns - std::max(span.enter_ns, until_ns_));
    until_ns_ = std::max(until_ns_, span.exit_ns);
  }
  [[nodiscard]] double seconds() const { return static_cast<double>(ns_) / 1e9; }

 private:
  std::int64_t ns_ = 0;
  std::int64_t until_ns_ = INT64_MIN;
};

/// What one rank spent in calls, and how much of that before their last ranks came.
class SpentTime {
 public:
  /// With `in_turn`, it is known to begin after all earlier ones have ended.
  void add(const InsideMpi& call, std::int64_t last_enter_ns, bool in_turn);
  /// In seconds. Call it once, at the end.
  [[nodiscard]] std::pair<double, double> spent_and_wait();

 private:
  void add_up(Span span, std::int64_t last_enter_ns);

  SpanUnion spent_;
  SpanUnion wait_;
  std::vector<std::pair<Span, std::int64_t>> out_of_turn_;
};

/// How far the difference between two of these ranks' times may be off, in seconds. May be infinite.
double clock_error(std::span<const Process> processes, const Group& group);

/// Drops the waits, or the transfers, if the clocks' error is as large as their median.
void withhold_uncertain(std::vector<CallTimes>& samples, double clock_error);

CallTimes median_times(std::span<const CallTimes> samples);

/// An application's own times.
class TraceTimes {
 public:
  explicit TraceTimes(const Trace& trace);

  /// For calls of one pattern, with the uncertain withheld. A call that was not timed has its stand-in's
  /// times, or is left out.
  [[nodiscard]] std::vector<CallTimes> samples(std::span<const Id> calls) const;
  [[nodiscard]] double clock_error_of(Id group) const { return clock_errors_[group]; }

  [[nodiscard]] const StandIns& stand_ins() const { return stand_ins_; }

  /// Per rank of the call's group. Empty if its arrivals are not known.
  [[nodiscard]] std::vector<double> waits(Id call) const;

 private:
  [[nodiscard]] CallTimes times_of(Id call) const;

  const Trace& trace_;
  StandIns stand_ins_{trace_};
  std::vector<double> clock_errors_;
};

/// The time that a set of groups costs: what they add up to on the rank where that is most.
double largest_rank_total(std::span<const Group> groups, std::span<const double> group_seconds);

}  // namespace a2av
