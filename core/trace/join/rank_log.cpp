#include "core/trace/join/rank_log.hpp"

#include <xxhash.h>

#include <utility>

#include "core/base/bytes.hpp"
#include "core/base/files.hpp"
#include "core/base/machine.hpp"
#include "core/base/text.hpp"
#include "core/trace/file/shared_codes.hpp"
#include "core/trace/validate.hpp"

namespace a2av {
namespace {

using rank_log::Record;

constexpr std::size_t preamble_bytes = rank_log::magic.size() + 4;
/// Room for the longest command line, library version and CPU list that a first record holds.
constexpr std::size_t max_header_bytes = 64 << 10;

constexpr std::size_t least_call_bytes = 8;

class Chunks {
 public:
  Chunks(std::string_view file, const std::string& path) : file_(file) {
    if (file.size() < preamble_bytes || file.find_first_not_of('\0') >= preamble_bytes) return;
    ByteReader reader(file);
    if (reader.raw(rank_log::magic.size()) != rank_log::magic) fail("{} is not an a2av rank log", path);
    if (const std::uint64_t version = reader.fixed(4); version > rank_log::version) {
      fail("{} has format version {}, newer than the {} that this a2av reads; use a newer a2av", path,
           version, rank_log::version);
    }
    rest_ = reader.rest();
  }

  /// Empty at the end of the valid chunks.
  std::string_view next() {
    if (rest_.empty()) return {};
    const std::size_t offset = file_.size() - rest_.size();
    ByteReader reader(std::exchange(rest_, {}));
    try {
      const std::string_view payload = reader.text();
      const auto checksum =
          static_cast<std::uint32_t>(XXH3_64bits_withSeed(payload.data(), payload.size(), offset));
      if (reader.fixed(rank_log::checksum_bytes) != checksum) {
        if (!payload.starts_with(static_cast<char>(Record::counters))) return {};
        has_unchecked_counters_ = true;
      }
      rest_ = reader.rest();
      return payload;
    } catch (const Error&) {
      return {};  // the chunk is cut off
    }
  }

  /// As a rank that is killed leaves them.
  [[nodiscard]] bool has_unchecked_counters() const { return has_unchecked_counters_; }

 private:
  std::string_view file_;
  std::string_view rest_;
  bool has_unchecked_counters_ = false;
};

/// Well inside `max_time_ns`, so that clock offsets can be added.
std::int64_t checked_time(std::int64_t time_ns) {
  if (time_ns <= -max_time_ns / 4 || time_ns >= max_time_ns / 4) fail("a time is out of range");
  return time_ns;
}

std::int64_t read_time(ByteReader& reader) { return checked_time(unzigzag(reader.varint())); }
std::int64_t read_duration(ByteReader& reader) {
  return checked_time(static_cast<std::int64_t>(std::min<std::uint64_t>(reader.varint(), INT64_MAX)));
}

RankRuns read_runs(ByteReader& reader, Rank limit) {
  RankRuns runs;
  for (Rank left = reader.below(std::uint64_t{limit} + 1); left > 0; left -= runs.back().length) {
    const RankRun run{reader.below(limit), unzigzag(reader.varint()), reader.below(left + 1)};
    if (run.length == 0 || run.stride <= -std::int64_t{limit} || run.stride >= limit)
      fail("a rank is out of range");
    const std::int64_t last = run.first + run.stride * (run.length - 1);
    if (last < 0 || last >= limit) fail("a rank is out of range");
    runs.push_back(run);
  }
  return runs;
}

std::optional<LogHeader> read_header(Chunks& chunks, const std::string& path) try {
  ByteReader reader(chunks.next());
  if (reader.done()) return std::nullopt;
  if (reader.varint() != static_cast<std::uint64_t>(Record::process))
    fail("it does not start with its process");
  LogHeader header;
  header.path = path;
  header.was_read = true;
  header.rank = reader.below(max_ranks);
  header.ranks = reader.below(max_ranks + 1);
  if (header.rank >= header.ranks) fail("its rank is out of range");
  header.job = reader.text();
  header.host = reader.text();
  header.clock = reader.varint();
  header.wall_ns = static_cast<std::int64_t>(reader.varint() >> 1 & (INT64_MAX >> 1));
  header.monotonic_ns = read_time(reader);
  header.cpus = format_ranges(ranks_of(read_runs(reader, 1 << 16)));
  header.library = reader.text();
  for (const std::string_view word : split(reader.text(), '\0')) header.command.emplace_back(word);
  if (header.command.back().empty()) header.command.pop_back();
  return header;
} catch (const Error& error) {
  fail("{} is damaged: {}", path, error.what());
}

rank_log::CallRecord read_call(ByteReader& reader, const RankLog& log) {
  rank_log::CallRecord call;
  call.form = form_of_code(reader.varint());
  call.channel = reader.below(log.channels.size());
  call.sequence = reader.varint();
  call.send_row = reader.below(log.rows.size());
  call.receive_row = reader.below(log.rows.size());
  call.site = reader.below(log.sites.size() + 1);
  return call;
}

rank_log::CallRecord repeat_of_last_call(const RankLog& log) {
  if (log.calls.empty()) fail("it repeats a call before it has one");
  rank_log::CallRecord call = log.calls.back();
  ++call.sequence;
  return call;
}

void add_with_times(rank_log::CallRecord call, ByteReader& reader, RankLog& log) {
  call.enter_ns = checked_time((log.calls.empty() ? 0 : log.calls.back().exit_ns) + read_time(reader));
  call.exit_ns = checked_time(call.enter_ns + read_duration(reader));
  call.page_faults = std::exchange(log.next_faults, rank_log::CallRecord::uncounted);
  if (!reader.done()) {
    call.send_layout = reader.below(log.layouts.size() + 1);
    call.receive_layout = reader.below(log.layouts.size() + 1);
  }
  log.calls.push_back(call);
}

void read_record(ByteReader& reader, RankLog& log) {
  const Rank ranks = log.header.ranks;
  switch (static_cast<Record>(reader.fixed(1))) {
    case Record::call: add_with_times(read_call(reader, log), reader, log); break;
    case Record::repeat: add_with_times(repeat_of_last_call(log), reader, log); break;
    case Record::faults: log.next_faults = reader.below(UINT32_MAX); break;
    case Record::row: log.rows.emplace_back(reader.rest()); break;
    case Record::clock:
      log.clock_offsets.push_back({read_time(reader), read_time(reader), std::abs(read_time(reader))});
      break;
    case Record::communicator:
      log.channels.push_back({no_id, reader.varint(), read_runs(reader, ranks), read_runs(reader, ranks)});
      break;
    case Record::request: log.channels.push_back({reader.below(log.channels.size()), reader.varint()}); break;
    case Record::site: {
      Site& site = log.sites.emplace_back();
      while (!reader.done()) site.push_back({std::string(reader.text()), reader.varint()});
      break;
    }
    case Record::tally: {
      Tally& tally = log.tallies[function_name(form_of_code(reader.varint()))];
      ++tally.calls;
      const std::int64_t duration_ns = read_duration(reader);
      tally.time_ns = checked_time(tally.time_ns + duration_ns);
      if (!reader.done())
        log.tallied.push_back({reader.below(log.channels.size()), reader.varint(), duration_ns});
      break;
    }
    case Record::datatype: log.datatypes.push_back(read_datatype(reader)); break;
    case Record::layout: log.layouts.push_back(read_buffer_layout(reader, log.datatypes.size())); break;
    case Record::state: log.states.emplace_back(log.calls.size(), read_state(reader)); break;
    case Record::flight:
      log.flights.emplace_back(log.calls.size(), Flight{read_duration(reader), read_duration(reader)});
      break;
    case Record::began: log.began_ns = read_time(reader); break;
    case Record::finalising: log.finalising_ns = read_time(reader); break;
    case Record::paging: log.paging = {reader.varint(), read_duration(reader)}; break;
    case Record::queued: log.queued_ns = read_duration(reader); break;
    case Record::interrupted: log.interrupted_ns = read_duration(reader); break;
    case Record::steps: {
      LoggedBlock& block = log.blocks.emplace_back();
      block = {reader.varint(), read_duration(reader), read_duration(reader), reader.varint(),
               std::string(reader.rest())};
      block.end_ns += block.begin_ns;
      break;
    }
    case Record::step_site: {
      LoggedSite& site = log.step_sites.emplace_back(LoggedSite{std::string(reader.text())});
      while (!reader.done()) {
        site.frames.push_back({reader.below(log.modules.size() + 1), reader.varint()});
        if (site.frames.back().first == log.modules.size()) log.modules.emplace_back(reader.text());
      }
      break;
    }
    case Record::function: log.functions.insert({reader.below(no_id), std::string(reader.rest())}); break;
    case Record::windows:
      log.windows = {read_duration(reader), std::max<std::int64_t>(read_duration(reader), 1),
                     read_duration(reader)};
      break;
    case Record::fact: log.facts.insert({std::string(reader.text()), std::string(reader.text())}); break;
    case Record::group: log.groups.push_back(read_runs(reader, ranks)); break;
    case Record::counters:
      reader.raw(reader.fixed(1));
      while (reader.rest().size() >= sizeof(rank_log::Counter))
        log.counters.push_back({reader.fixed(8), reader.fixed(8), reader.fixed(8)});
      break;
    case Record::left_out: log.left_out.emplace_back(reader.rest()); break;
    case Record::stopped: log.stopped = reader.rest(); break;
    case Record::end: log.ended = true; break;
    case Record::lost: log.lost = reader.rest(); break;
    case Record::resumed:
      log.ended = false;
      log.finalising_ns.reset();
      log.windows.reset();
      break;
    default: break;  // a record that is not needed to understand the others
  }
}

}  // namespace

Group ranks_of(const RankRuns& runs) {
  Group ranks;
  for (const auto [first, stride, length] : runs) {
    for (Rank step = 0; step < length; ++step) ranks.push_back(static_cast<Rank>(first + stride * step));
  }
  return ranks;
}

std::optional<Rank> position_in(const RankRuns& runs, Rank rank) {
  Rank before = 0;
  for (const auto [first, stride, length] : runs) {
    const std::int64_t distance = std::int64_t{rank} - first;
    const std::int64_t step = stride == 0 ? 0 : distance / stride;
    if (step >= 0 && step < length && step * stride == distance) return before + static_cast<Rank>(step);
    before += length;
  }
  return std::nullopt;
}

std::optional<LogHeader> read_log_header(const std::string& path) {
  const std::string start = read_file(path, max_header_bytes);
  Chunks chunks(start, path);
  return read_header(chunks, path);
}

RankLog decode_rank_log(std::string_view file, const std::string& path) {
  Chunks chunks(file, path);
  const auto header = read_header(chunks, path);
  if (!header) throw MislaidLog(path + " has no valid record");
  // Asking takes longer than reading a small log.
  if (file.size() > 1 << 20) require_memory(8 * static_cast<double>(file.size()), path);
  RankLog log{*header};
  log.calls.reserve(std::min<std::size_t>(file.size() / least_call_bytes, 1 << 20));
  try {
    for (ByteReader reader(chunks.next()); !reader.done(); reader = ByteReader(chunks.next()))
      read_record(reader, log);
  } catch (const Error& error) {
    fail("{} is damaged: {}", path, error.what());
  }
  if (log.ended && chunks.has_unchecked_counters()) {
    log.counters.clear();
    log.lost = "has a log whose counters are damaged";
  }
  return log;
}

void decode_row(std::string_view row, Rank src, Rank first_peer, Rank peers, std::vector<Cell>& cells) {
  ByteReader reader(row);
  for (Rank peer = 0; !reader.done(); ++peer) {
    peer += reader.below(peers - peer);
    cells.push_back({src, first_peer + peer, reader.varint()});
  }
}

}  // namespace a2av
