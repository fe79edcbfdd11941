#pragma once

#include <cstdint>
#include <string_view>

#include "core/trace/facts.hpp"
#include "core/trace/form.hpp"
#include "core/trace/rest_kinds.hpp"

// What the capture library and the reader of its logs agree on. docs/formats.md gives each record's fields.

namespace a2av::rank_log {

inline constexpr std::string_view magic =
    "\x89"
    "A2AVLOG";
inline constexpr std::uint32_t version = 1;
inline constexpr std::string_view extension = ".a2avlog";
/// A large job's logs lie in a folder for each host, whose name begins so.
inline constexpr std::string_view host_prefix = "host-";
inline constexpr int checksum_bytes = 4;

enum class Record : std::uint8_t {
  process = 1,
  clock,
  communicator,
  request,
  row,
  site,
  call,
  tally,
  left_out,
  stopped,
  end,
  repeat,   ///< the next call on the last call's channel, which differs from it only in its times
  faults,   ///< of the call whose record follows
  lost,     ///< calls that should be in the log are not
  resumed,  ///< a new MPI session began after `end`
  datatype,
  layout,       ///< of one buffer
  state,        ///< of the call whose record follows
  flight,       ///< likewise
  finalising,   ///< when the run ended
  paging,       ///< of the whole process, until then
  counters,     ///< of the rest; it is rewritten in place, and its checksum may be old until the log ends
  group,        ///< the members of a collective of the rest
  fact,         ///< a key and a value of the trace's provenance
  queued,       ///< how long the rank had to wait for a core, until the run ended
  steps,        ///< a block of the timeline
  windows,      ///< which parts of the run those blocks cover; it follows the last
  interrupted,  ///< what the rank's cores spent on interrupts, until the run ended
  function,     ///< the name of a function that has a counter
  step_site,    ///< a function and a stack, which steps name by number
  began,        ///< when the run did, after capture's own start-up
};

/// The parts of a run whose steps a rank keeps: its start-up, and a window at the start of each period.
/// Periods are powers of 2, so all ranks have the windows of the longest, without a message.
struct Windows {
  std::int64_t start_up_ns = 0;
  std::int64_t period_ns = 1 << 20;
  std::int64_t width_ns = 0;  ///< 0 while the whole run is kept

  /// The first moment from `time_ns` on that is kept.
  [[nodiscard]] std::int64_t next_from(std::int64_t time_ns) const {
    const std::int64_t into = time_ns % period_ns;
    return width_ns == 0 || time_ns < start_up_ns || into < width_ns ? time_ns : time_ns - into + period_ns;
  }
};

/// A key of 0 is unused.
struct Counter {
  std::uint64_t key;
  std::uint64_t count;
  std::uint64_t sum;
};

/// The ticks and the nanoseconds that had passed at one moment.
inline constexpr std::uint64_t clocks_key = 1;
/// The ticks that had passed when the last call returned.
inline constexpr std::uint64_t latest_key = 2;
inline constexpr std::uint64_t left_out_key = 3;
/// Calls during which another thread was inside one too.
inline constexpr std::uint64_t overlaps_key = 4;
/// One-sided calls that move bytes, and those bytes.
inline constexpr std::uint64_t one_sided_key = 5;
/// Calls that make or free communicators.
inline constexpr std::uint64_t management_key = 6;

/// What a thread's time inside MPI goes to: a class of the rest, or the calls that are recorded in full.
enum class Account : std::uint8_t { point_to_point, collectives, one_sided, io, all_to_all };
inline constexpr std::size_t accounts = rest_classes + 1;
constexpr Account account_of(RestClass rest_class) { return static_cast<Account>(rest_class); }

/// A thread's calls, and the ticks inside them. A new thread takes the number of one that has ended.
constexpr std::uint64_t time_key(Account account, std::uint32_t thread) {
  return std::uint64_t{thread} << 8 | (8 + static_cast<std::uint64_t>(account));
}
/// A thread's calls that send, or take part in something, and do not merely wait.
constexpr std::uint64_t actions_key(std::uint32_t thread) { return std::uint64_t{thread} << 8 | 7; }

/// The calls of one function, and the ticks inside them.
constexpr std::uint64_t function_key(std::uint32_t number) { return std::uint64_t{number} << 8 | 16; }

/// The one-sided calls to a world rank, and their bytes.
constexpr std::uint64_t target_key(std::uint32_t rank) { return std::uint64_t{rank} << 8 | 17; }

/// Messages or calls, and their bytes. `subject` is the receiver of a message, or the group of a collective.
constexpr std::uint64_t traffic_key(RestFunction function, std::uint64_t bytes, std::uint32_t subject) {
  return (static_cast<std::uint64_t>(function) + 1) << 48 | std::uint64_t{rest_size_class(bytes)} << 32 |
         subject;
}
/// Set in a key of traffic whose buffer was on a GPU.
inline constexpr std::uint64_t device_flag = std::uint64_t{1} << 47;

/// One rank's part in a finished call. Channels, rows, layouts and sites are numbered in the order of their
/// records.
struct CallRecord {
  static constexpr std::uint32_t uncounted = UINT32_MAX;

  /// A communicator or a persistent request. Its members all count their calls on it alike.
  std::uint32_t channel = 0;
  Form form{};
  std::uint64_t sequence = 0;
  std::uint32_t send_row = 0;
  std::uint32_t receive_row = 0;
  std::uint32_t send_layout = 0;  ///< from 1; 0 is packed
  std::uint32_t receive_layout = 0;
  std::uint32_t site = 0;                 ///< from 1; 0 is none
  std::uint32_t page_faults = uncounted;  ///< during the call
  std::int64_t enter_ns = 0;
  std::int64_t exit_ns = 0;
};

}  // namespace a2av::rank_log
