#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "core/trace/file/rank_log_format.hpp"
#include "core/trace/trace.hpp"

namespace a2av {

/// A log's first record.
struct LogHeader {
  std::string path;
  Rank rank = 0;
  Rank ranks = 0;
  std::string job;
  std::string host;
  std::uint64_t clock = 0;
  std::int64_t wall_ns = 0;       ///< at MPI_Init
  std::int64_t monotonic_ns = 0;  ///< at the same moment
  std::string cpus;
  std::string library;
  std::vector<std::string> command;
  bool was_read = false;  ///< if not, the path and the ranks are from its name
};

/// Evenly spaced ranks. A communicator is kept as it was logged, since spelling it out for each of its
/// members would take ranks² steps.
struct RankRun {
  Rank first = 0;
  std::int64_t stride = 0;
  Rank length = 0;

  auto operator<=>(const RankRun&) const = default;
};
using RankRuns = std::vector<RankRun>;

Group ranks_of(const RankRuns& runs);
std::optional<Rank> position_in(const RankRuns& runs, Rank rank);

/// A communicator, or a persistent request on the communicator `parent`.
struct LoggedChannel {
  Id parent = no_id;
  std::uint64_t name = 0;  ///< the communicator's lineage, or the request's number
  RankRuns local{};
  RankRuns remote{};
};

/// A blocking MPI_Alltoall that was only counted and timed. Its members number those on a channel alike.
struct TalliedCall {
  Id channel = 0;
  std::uint64_t sequence = 0;
  std::int64_t duration_ns = 0;
};

/// Steps that follow one another, as logged. Times are from the start of the run.
struct LoggedBlock {
  std::uint64_t number = 0;  ///< consecutive blocks have no step between them
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
  std::uint64_t starts = 0;  ///< the nonblocking steps before it
  std::string bytes{};
};

struct LoggedSite {
  std::string function;
  std::vector<std::pair<Id, std::uint64_t>> frames{};  ///< each a module and an address
};

struct RankLog {
  LogHeader header;
  std::vector<ClockOffset> clock_offsets{};
  std::vector<LoggedChannel> channels{};
  std::vector<std::string> rows{};  ///< as logged; see `decode_row`
  std::vector<Site> sites{};
  std::vector<rank_log::CallRecord> calls{};
  std::uint32_t next_faults = rank_log::CallRecord::uncounted;  ///< read ahead of their call
  std::vector<Datatype> datatypes{};
  std::vector<BufferLayout> layouts{};
  /// By index into `calls`. The last may lack its call.
  std::vector<std::pair<std::size_t, State>> states{};
  std::vector<std::pair<std::size_t, Flight>> flights{};
  std::vector<TalliedCall> tallied{};
  std::int64_t began_ns = header.monotonic_ns;  ///< the run
  std::optional<std::int64_t> finalising_ns{};
  Paging paging{};
  std::optional<std::int64_t> queued_ns{};
  std::int64_t interrupted_ns = 0;
  std::map<std::string, Tally> tallies{};
  std::vector<rank_log::Counter> counters{};
  std::vector<RankRuns> groups{};         ///< of the counters
  std::map<Id, std::string> functions{};  ///< likewise
  std::vector<LoggedBlock> blocks{};
  std::vector<LoggedSite> step_sites{};
  std::vector<std::string> modules{};          ///< of those
  std::optional<rank_log::Windows> windows{};  ///< without them, the blocks do not count
  std::map<std::string, std::string> facts{};
  std::vector<std::string> left_out{};
  std::string stopped{};  ///< why logging ended early, if the rank could say
  std::string lost{};     ///< which of its calls are missing
  bool ended = false;     ///< the rank got through MPI_Finalize
};

/// Nothing if the rank died before its first record was whole. Throws for a file of another kind or version.
std::optional<LogHeader> read_log_header(const std::string& path);

/// Thrown for a log that does not begin as was expected.
class MislaidLog : public Error {
 public:
  using Error::Error;
};

/// Keeps the records up to the first that is cut off or fails its checksum.
RankLog decode_rank_log(std::string_view file, const std::string& path);

/// Appends a logged row as cells from `src`. Peer 0 is at position `first_peer`.
void decode_row(std::string_view row, Rank src, Rank first_peer, Rank peers, std::vector<Cell>& cells);

}  // namespace a2av
