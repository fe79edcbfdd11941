#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "capture/log/call_stack.hpp"
#include "capture/log/summary.hpp"
#include "capture/log/timeline.hpp"
#include "core/base/clock.hpp"
#include "core/trace/file/rank_log_format.hpp"
#include "core/trace/layouts.hpp"
#include "core/trace/state.hpp"

namespace a2av::capture {

struct ProcessInfo {
  int rank = 0;
  int ranks = 0;
  std::string job{};  ///< equal on the ranks of one launch
  std::string host{};
  std::uint64_t clock = 0;
  std::vector<int> cpus{};
  std::string library{};
  std::string command{};  ///< each word followed by a zero byte
};

/// Writes one rank's log. Knows no MPI, is not thread-safe, and holds a bounded amount of memory.
/// Any member but `stop` and `finish` throws when the log cannot grow.
class Recorder {
 public:
  Recorder(const std::string& path, std::uint64_t max_bytes, const ProcessInfo& process);

  void clock(const ClockOffset& offset);

  /// A new channel. `lineage` tells it from others with the same world ranks, and all members agree on it.
  /// `remote` is empty for an intracommunicator.
  std::uint32_t communicator(std::uint64_t lineage, std::span<const int> local, std::span<const int> remote);
  /// A new channel for the `number`th persistent request on a communicator.
  std::uint32_t request(std::uint32_t communicator, std::uint64_t number);

  /// The number of these world ranks, for the summary. They are logged unless they were seen lately.
  std::uint32_t group(std::span<const int> members);
  Summary& summary() { return *summary_; }

  /// The row of `counts` elements of `element_bytes` for each peer. It is logged unless it was seen lately.
  std::uint32_t row(std::span<const int> counts, std::uint64_t element_bytes);
  std::uint32_t row(std::span<const long long> counts, std::uint64_t element_bytes);
  std::uint32_t row(std::span<const long> counts, std::uint64_t element_bytes);
  std::uint32_t uniform_row(std::size_t peers, std::uint64_t bytes);
  struct PeerBytes {
    std::uint64_t peer = 0;
    std::uint64_t bytes = 0;
  };
  /// The peers rise, and no message is empty.
  std::uint32_t sparse_row(std::span<const PeerBytes> messages);

  /// A derived datatype's number. It is logged unless it was seen lately.
  std::uint32_t datatype(const Datatype& type);
  /// The number, from 1, of the layout that `key` and `seed` stand for. `make` is called unless they were
  /// seen lately.
  std::uint32_t layout(std::span<const std::byte> key, std::uint64_t seed,
                       const std::function<BufferLayout()>& make);

  /// The site of a call that the calling thread is in.
  std::uint32_t site(const Interception& call);

  void call(const rank_log::CallRecord& record);
  /// These two are of the next call.
  void state(const State& found);
  void flight(std::int64_t returned_ns, std::int64_t awaited_ns);
  /// A call that is only counted. If it is `numbered`, its channel and sequence are known.
  void tally(const rank_log::CallRecord& record, bool numbered);
  void began(std::int64_t now_ns);
  void finalising(std::int64_t now_ns);
  /// See `Paging`.
  void paging(std::uint64_t repeated_faults, std::int64_t system_ns);
  void queued(std::int64_t time_ns);
  void interrupted(std::int64_t time_ns);
  /// Moves the steps and their sites into the log. If they do not fit, the log goes on without.
  void steps(StepStore& store, const StackCache& sites) noexcept;
  void fact(std::string_view key, std::string_view value);
  /// Says that calls are left out, and why.
  void left_out(std::string_view reason);

  /// Says that calls are missing, which makes the capture incomplete.
  void lost(std::string_view which);

  void stop(std::string_view reason) noexcept;
  void finish() noexcept;
  /// Goes on after `finish`.
  void resume();

 private:
  /// A slot of a cache keyed by a 128-bit hash. `number` counts from 1, so that 0 is an empty slot.
  struct Known {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    std::uint32_t number = 0;
  };

  template <class Log>
  std::uint32_t intern(const void* data, std::size_t size, std::uint64_t seed, std::uint32_t& count, Log log);
  template <class Count>
  std::uint32_t counted_row(std::span<const Count> counts, std::uint64_t element_bytes);
  template <class BytesOf>
  void log_row(std::size_t peers, BytesOf bytes_of);
  std::uint32_t new_site(const Interception& call);
  void step_sites(const StackCache& sites);
  void faults(std::uint32_t count);
  void begin(rank_log::Record type);
  void number(std::uint64_t value);
  template <class... Numbers>
  void numbers(Numbers... values);
  /// A whole record that holds nothing else.
  template <class... Numbers>
  void log_numbers(rank_log::Record type, Numbers... values);
  void text(std::string_view value);
  void ranks(std::span<const int> values);

  LogWriter log_;
  std::optional<Summary> summary_;  ///< it follows the first record
  std::string record_;
  std::vector<Known> known_;
  StackCache stacks_;
  std::uint32_t channels_ = 0;
  std::uint32_t groups_ = 0;
  std::uint32_t rows_ = 0;
  std::uint32_t datatypes_ = 0;
  std::uint32_t layouts_ = 0;
  std::uint32_t sites_ = 0;
  std::int64_t last_exit_ns_ = 0;
  std::array<std::uint64_t, 5> next_key_{0, 0, 0, UINT64_MAX, 0};  ///< of a call that would repeat the last
};

}  // namespace a2av::capture
