#pragma once

#include <string>
#include <vector>

#include "core/trace/call_times.hpp"

namespace a2av {

/// The ranks that are shown of a call, and their bytes in it.
struct CallRanks {
  std::size_t per_bin = 1;  ///< each is the slowest of this many
  Group ranks;
  std::vector<Bytes> sent;
  std::vector<Bytes> received;
  std::vector<Id> hosts;  ///< into TimedCalls::hosts; empty if unknown
};

struct TimedCall {
  Id call = 0;
  CallTimes times;
  Id ranks = 0;                           ///< into TimedCalls::ranks
  std::vector<std::int64_t> arrivals_ns;  ///< after the first rank's entry; empty if unknown or withheld
  std::vector<std::int64_t> times_ns;     ///< empty if unknown
  std::string last{};                     ///< who came last, in a sentence; empty if unknown
  std::size_t last_row = 0;
};

struct TimedCalls {
  std::size_t per_bin = 1;  ///< each call is the slowest of this many of its colour
  std::vector<TimedCall> calls;
  std::vector<CallRanks> ranks;
  std::vector<std::string> hosts;
};

/// A chart of the ranks in one call.
struct CallView {
  std::string title;
  std::string note;
  std::vector<std::string> columns;  ///< which it piles up: sent, received, arrival, time or bandwidth
};

std::vector<CallView> call_views();

/// The timed calls, cut down to about `max_spans` pairs of call and rank. Each colour is cut down by itself.
TimedCalls timed_calls_of(const Trace& trace, std::span<const Id> colour_of_call, std::size_t max_spans);

}  // namespace a2av
