#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/ids.hpp"
#include "core/trace/cells.hpp"
#include "core/trace/form.hpp"
#include "core/trace/layouts.hpp"
#include "core/trace/rest.hpp"
#include "core/trace/state.hpp"
#include "core/trace/timeline.hpp"

namespace a2av {

inline constexpr Id max_calls = 500'000'000;

/// The end of the note in a trace whose senders and receivers did not agree.
inline constexpr std::string_view trusted_senders_note =
    "; the senders' bytes are kept here and in every such call";

/// The captured, imported or generated pattern that a variant goes back to, through any number of steps.
struct Origin {
  Id pattern = 0;
  std::uint64_t identity = 0;

  bool operator==(const Origin&) const = default;
};

struct Pattern {
  Id group = 0;
  Cells cells;
  std::optional<Origin> origin{};
  Id point = 0;  ///< its row of Sweep::points

  bool operator==(const Pattern&) const = default;
};

struct Communicator {
  Id group = 0;
  /// For an intercommunicator, how many of the group's ranks are on its first side. Otherwise 0.
  Rank first_side = 0;

  bool operator==(const Communicator&) const = default;
};

struct Call {
  Id pattern = 0;
  Id communicator = 0;
  Form form{};
  Id site = no_id;
  Id request = no_id;  ///< shared by the starts of one persistent request

  bool operator==(const Call&) const = default;
};

/// A step in one rank's own order of calls.
struct Event {
  Id call = 0;
  bool completes = false;

  bool operator==(const Event&) const = default;
};

struct Span {
  std::int64_t enter_ns = 0;
  std::int64_t exit_ns = 0;

  bool operator==(const Span&) const = default;
};

/// What is known of one call's times. Its spans, one per rank of its group, start at `first`.
struct CallTiming {
  std::uint64_t first = 0;
  bool durations = false;  ///< exit - enter is a measurement
  bool arrivals = false;   ///< differences between the ranks' entries are

  [[nodiscard]] bool any() const { return durations || arrivals; }
  bool operator==(const CallTiming&) const = default;
};

/// A nonblocking call between its start and its completion, in nanoseconds from its entry.
struct Flight {
  std::int64_t returned_ns = 0;  ///< from the start
  std::int64_t awaited_ns = 0;   ///< the entry of its Waits and Tests, had they all come at the end

  bool operator==(const Flight&) const = default;
};

/// Something that is known of only some ranks in some calls. Lists of them go by call, then position.
template <class T>
struct OfRankInCall {
  Id call = 0;
  Rank position = 0;
  T value{};

  [[nodiscard]] std::pair<Id, Rank> key() const { return {call, position}; }
  bool operator==(const OfRankInCall&) const = default;
};

template <class T>
const T* find_of_rank(const std::vector<OfRankInCall<T>>& list, Id call, Rank position) {
  const auto found = std::ranges::lower_bound(list, std::pair(call, position), {}, &OfRankInCall<T>::key);
  return found != list.end() && found->call == call && found->position == position ? &found->value : nullptr;
}

struct Timings {
  /// True if all spans lie on one time line. If not, each call starts at 0, and its durations and arrivals
  /// may come from different runs.
  bool timestamps = false;
  std::vector<CallTiming> calls;  ///< empty, or one per call
  std::vector<Span> spans;
  std::vector<std::uint32_t> page_faults{};  ///< empty, or one count per span
  /// Empty, or per span: its page faults were counted. The others have 0.
  std::vector<bool> faults_counted{};
  std::vector<OfRankInCall<State>> states{};  ///< of the calls that were probed
  std::vector<OfRankInCall<Flight>> flights{};
  std::optional<Timeline> timeline{};

  bool operator==(const Timings&) const = default;
};

struct Frame {
  std::string module;
  std::uint64_t address = 0;
  std::string function{};
  std::string file{};
  std::uint32_t line = 0;

  bool operator==(const Frame&) const = default;
};

/// Where a call was made, innermost frame first.
using Site = std::vector<Frame>;

inline constexpr std::int64_t unknown_clock_error = -1;

/// What a process's memory cost it during its run, inside calls and outside.
struct Paging {
  std::uint64_t repeated_faults = 0;  ///< beyond one for each page that its peak grew by
  std::int64_t system_ns = 0;         ///< in the kernel, for whatever reason

  bool operator==(const Paging&) const = default;
};

/// Where a rank ran.
struct Process {
  HostId host = no_host;
  std::string cpus{};
  Id clock = 0;  ///< ranks that share it have no clock error between them
  std::int64_t clock_error_ns = 0;
  std::int64_t run_ns = 0;  ///< from MPI_Init to MPI_Finalize, or to its last record; 0 if unknown
  Paging paging{};
  std::optional<std::int64_t> queued_ns{};  ///< of the run, how long it was ready and had no core
  std::int64_t interrupted_ns = 0;          ///< and how long its core served interrupts, as for TCP

  bool operator==(const Process&) const = default;
};

/// Calls that were counted and timed but not recorded, on the rank that spent longest in them.
struct Tally {
  std::string function;
  std::uint64_t calls = 0;
  std::int64_t time_ns = 0;
  std::optional<std::int64_t> wait_ns{};  ///< the part of it before the last rank came

  bool operator==(const Tally&) const = default;
};

/// The parameters that a sweep varies. A plain trace has no names and one empty point.
struct Sweep {
  std::vector<std::string> names;
  std::vector<std::vector<double>> points{{}};

  bool operator==(const Sweep&) const = default;
};

struct Trace {
  Rank ranks = 0;
  std::vector<Group> groups;
  std::vector<Communicator> communicators;
  std::vector<Pattern> patterns;
  std::vector<Call> calls;
  /// Only for ranks that did not simply start and complete their calls one by one, in the order of `calls`.
  std::map<Rank, std::vector<Event>> orders;
  Timings timings;
  Layouts layouts;

  bool complete = true;
  std::vector<Site> sites;
  std::vector<std::string> hosts;
  std::vector<Process> processes;  ///< empty, or one per rank
  std::vector<Tally> tallies;
  std::optional<Rest> rest;  ///< only with it can a trace be without calls
  std::vector<Rank> grid;    ///< the application's process grid, first dimension fastest; or empty
  Sweep sweep;
  std::map<std::string, std::string> provenance;
  std::vector<std::string> notes;  ///< what was assumed or left out

  [[nodiscard]] const Group& group_of(const Pattern& pattern) const { return groups[pattern.group]; }
  [[nodiscard]] const Group& group_of(const Call& call) const { return group_of(patterns[call.pattern]); }
  [[nodiscard]] const std::string& host_name_of(Rank rank) const {
    return hosts[number_of(processes[rank].host)];
  }
  [[nodiscard]] bool timed() const { return !timings.calls.empty(); }
  /// One span per rank of the call's group, or none if the call was not timed.
  [[nodiscard]] std::span<const Span> spans_of(Id call) const {
    if (!timed() || !timings.calls[call].any()) return {};
    return {timings.spans.data() + timings.calls[call].first, group_of(calls[call]).size()};
  }

  bool operator==(const Trace&) const = default;
};

/// Ranks 0 to `ranks` - 1.
Group whole_group(Rank ranks);

Bytes total_bytes(const Trace& trace);
/// The number of calls of each pattern.
std::vector<std::uint64_t> weights_of(const Trace& trace);

/// Whether some rank had several threads inside calls at once.
bool has_overlapping_blocking_calls(const Trace& trace);

/// How many calls are a blocking MPI_Alltoallv that is neither in place nor on an intercommunicator. Only
/// those can be given another algorithm or exchange from outside.
std::size_t replaceable_calls(const Trace& trace);

/// A hash of the world ranks and the matrix, for each pattern. It is the same in every trace and release.
std::vector<std::uint64_t> pattern_identities(const Trace& trace);
/// A hash of the sequence of patterns and forms. A trace without calls has that of its stand-in.
std::uint64_t trace_identity(const Trace& trace);
/// That of its other traffic. It is 0 if the trace does not say what that was.
inline std::uint64_t rest_identity(const Trace& trace) { return trace.rest ? rest_identity(*trace.rest) : 0; }

}  // namespace a2av
