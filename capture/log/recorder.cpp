#include "capture/log/recorder.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <unistd.h>

#include <stdexcept>

#include "core/trace/file/shared_codes.hpp"

namespace a2av::capture {
namespace {

using rank_log::Record;

constexpr std::size_t cache_slots = 1 << 15;

/// Keeps apart equal bytes that mean different things. Element sizes fill the bits below.
constexpr std::uint64_t seed_of_kind(std::uint64_t kind) { return kind << 60; }
constexpr std::uint64_t uniform_seed = seed_of_kind(1);
constexpr std::uint64_t site_seed = seed_of_kind(2);
constexpr std::uint64_t datatype_seed = seed_of_kind(3);
constexpr std::uint64_t layout_seed = seed_of_kind(5);
constexpr std::uint64_t sparse_seed = seed_of_kind(6);
constexpr std::uint64_t group_seed = seed_of_kind(7);

std::uint32_t next_number(std::uint32_t& count) {
  if (count == UINT32_MAX) throw std::runtime_error("the log has too many distinct rows or communicators");
  return count++;
}

}  // namespace

template <class... Numbers>
void Recorder::numbers(Numbers... values) {
  (number(static_cast<std::uint64_t>(values)), ...);
}

template <class... Numbers>
void Recorder::log_numbers(Record type, Numbers... values) {
  begin(type);
  numbers(values...);
  log_.append(record_);
}

Recorder::Recorder(const std::string& path, std::uint64_t max_bytes, const ProcessInfo& process)
    : log_(path, max_bytes), known_(cache_slots) {
  begin(Record::process);
  numbers(process.rank, process.ranks);
  text(process.job);
  text(process.host);
  number(process.clock);
  number(zigzag(clock_ns(CLOCK_REALTIME)));
  number(zigzag(monotonic_ns()));
  ranks(process.cpus);
  text(process.library);
  text(process.command);
  log_.append(record_);
  summary_.emplace(log_);
  if (getpagesize() != usual_page_bytes) fact(page_fact, std::to_string(getpagesize()));
}

void Recorder::clock(const ClockOffset& offset) {
  log_numbers(Record::clock, zigzag(offset.local_ns), zigzag(offset.offset_ns), zigzag(offset.error_ns));
}

[[gnu::noinline]] std::uint32_t Recorder::communicator(std::uint64_t lineage, std::span<const int> local,
                                                       std::span<const int> remote) {
  begin(Record::communicator);
  number(lineage);
  ranks(local);
  ranks(remote);
  log_.append(record_);
  return next_number(channels_);
}

std::uint32_t Recorder::request(std::uint32_t communicator, std::uint64_t number_on_communicator) {
  log_numbers(Record::request, communicator, number_on_communicator);
  return next_number(channels_);
}

template <class Log>
std::uint32_t Recorder::intern(const void* data, std::size_t size, std::uint64_t seed, std::uint32_t& count,
                               Log log) {
  // Seeding XXH3 itself would make it derive a new secret for every long row.
  XXH128_hash_t hash = XXH3_128bits(data, size);
  hash.low64 ^= (seed ^ seed >> 48) * 0x9E3779B97F4A7C15;
  Known& known = known_[(hash.low64 >> 32) % cache_slots];
  if (known.number == 0 || known.low != hash.low64 || known.high != hash.high64) [[unlikely]] {
    log();
    known = {hash.low64, hash.high64, next_number(count) + 1};
  }
  return known.number - 1;
}

std::uint32_t Recorder::group(std::span<const int> members) {
  return intern(members.data(), members.size_bytes(), group_seed, groups_, [&] {
    begin(Record::group);
    ranks(members);
    log_.append(record_);
  });
}

template <class BytesOf>
[[gnu::noinline]] void Recorder::log_row(std::size_t peers, BytesOf bytes_of) {
  begin(Record::row);
  record_.resize(1 + 2 * max_varint_bytes * peers);
  char* at = record_.data() + 1;
  for (std::size_t peer = 0, next = 0; peer < peers; ++peer) {
    const std::uint64_t bytes = bytes_of(peer);
    if (bytes == 0) continue;
    at = put_varint(put_varint(at, peer - next), bytes);
    next = peer + 1;
  }
  log_.append({record_.data(), at});
}

template <class Count>
std::uint32_t Recorder::counted_row(std::span<const Count> counts, std::uint64_t element_bytes) {
  return intern(counts.data(), counts.size_bytes(), seed_of_kind(sizeof(Count)) ^ element_bytes, rows_, [&] {
    log_row(counts.size(),
            [&](std::size_t peer) { return static_cast<std::uint64_t>(counts[peer]) * element_bytes; });
  });
}

std::uint32_t Recorder::row(std::span<const int> counts, std::uint64_t element_bytes) {
  return counted_row(counts, element_bytes);
}
std::uint32_t Recorder::row(std::span<const long long> counts, std::uint64_t element_bytes) {
  return counted_row(counts, element_bytes);
}
std::uint32_t Recorder::row(std::span<const long> counts, std::uint64_t element_bytes) {
  return counted_row(counts, element_bytes);
}

std::uint32_t Recorder::uniform_row(std::size_t peers, std::uint64_t bytes) {
  const std::array<std::uint64_t, 2> key{peers, bytes};
  return intern(key.data(), sizeof key, uniform_seed, rows_,
                [&] { log_row(peers, [&](std::size_t /*peer*/) { return bytes; }); });
}

std::uint32_t Recorder::sparse_row(std::span<const PeerBytes> messages) {
  return intern(messages.data(), messages.size_bytes(), sparse_seed, rows_, [&] {
    begin(Record::row);
    std::uint64_t next = 0;
    for (const auto [peer, bytes] : messages) {
      numbers(peer - next, bytes);
      next = peer + 1;
    }
    log_.append(record_);
  });
}

std::uint32_t Recorder::datatype(const Datatype& type) {
  begin(Record::datatype);
  write_datatype(type, [&](std::uint64_t value) { number(value); });
  return intern(record_.data(), record_.size(), datatype_seed, datatypes_, [&] { log_.append(record_); });
}

std::uint32_t Recorder::layout(std::span<const std::byte> key, std::uint64_t seed,
                               const std::function<BufferLayout()>& make) {
  return 1 + intern(key.data(), key.size(), layout_seed ^ seed >> 4, layouts_, [&] {
           const BufferLayout made = make();
           begin(Record::layout);
           write_buffer_layout(made, [&](std::uint64_t value) { number(value); });
           log_.append(record_);
         });
}

std::uint32_t Recorder::site(const Interception& call) {
  const std::uint32_t known = stacks_[stacks_.number_of(call)].site;
  return known != 0 ? known : new_site(call);
}

[[gnu::noinline]] std::uint32_t Recorder::new_site(const Interception& call) {
  if (stacks_[stacks_.number_of(call)].frame == nullptr) stacks_ = {};
  StackCache::Known& known = stacks_[stacks_.number_of(call)];
  const CallStack& stack = known.stack;
  return known.site = 1 + intern(stack.returns.data(), sizeof stack.returns, site_seed, sites_, [&] {
                        begin(Record::site);
                        for (const std::uintptr_t address : std::span(stack.returns).first(stack.depth)) {
                          const ModuleAddress place = locate(address);
                          text(path_of(place.module));
                          number(place.address);
                        }
                        log_.append(record_);
                      });
}

[[gnu::noinline]] void Recorder::faults(std::uint32_t count) { log_numbers(Record::faults, count); }

void Recorder::call(const rank_log::CallRecord& record) {
  if (record.page_faults != rank_log::CallRecord::uncounted) [[unlikely]]
    faults(record.page_faults);
  std::array<char, 1 + 10 * max_varint_bytes> buffer;  // NOLINT(*-member-init): written before it is read
  char* at = buffer.data();
  const std::array<std::uint64_t, 5> key{std::uint64_t{record.channel} << 32 | record.site,
                                         std::uint64_t{record.send_row} << 32 | record.receive_row,
                                         std::uint64_t{record.send_layout} << 32 | record.receive_layout,
                                         form_code(record.form), record.sequence};
  const bool repeats = key[0] == next_key_[0] && key[1] == next_key_[1] && key[2] == next_key_[2] &&
                       key[3] == next_key_[3] && key[4] == next_key_[4];
  if (repeats) {
    *at++ = static_cast<char>(Record::repeat);
  } else {
    *at++ = static_cast<char>(Record::call);
    at = put_varint(at, form_code(record.form));
    at = put_varint(at, record.channel);
    at = put_varint(at, record.sequence);
    at = put_varint(at, record.send_row);
    at = put_varint(at, record.receive_row);
    at = put_varint(at, record.site);
  }
  at = put_varint(at, zigzag(record.enter_ns - last_exit_ns_));
  at = put_varint(at, static_cast<std::uint64_t>(record.exit_ns - record.enter_ns));
  if (!repeats && key[2] != 0) at = put_varint(put_varint(at, record.send_layout), record.receive_layout);
  log_.append({buffer.data(), at});
  last_exit_ns_ = record.exit_ns;
  next_key_ = {key[0], key[1], key[2], key[3], record.sequence + 1};
}

[[gnu::noinline]] void Recorder::state(const State& found) {
  begin(Record::state);
  for (const std::uint64_t value : state_code(found)) number(value);
  log_.append(record_);
}

[[gnu::noinline]] void Recorder::flight(std::int64_t returned_ns, std::int64_t awaited_ns) {
  log_numbers(Record::flight, returned_ns, awaited_ns);
}

[[gnu::noinline]] void Recorder::tally(const rank_log::CallRecord& record, bool numbered) {
  begin(Record::tally);
  numbers(form_code(record.form), record.exit_ns - record.enter_ns);
  if (numbered) numbers(record.channel, record.sequence);
  log_.append(record_);
}

void Recorder::began(std::int64_t now_ns) { log_numbers(Record::began, zigzag(now_ns)); }

void Recorder::finalising(std::int64_t now_ns) {
  summary_->refresh();
  log_numbers(Record::finalising, zigzag(now_ns));
}

void Recorder::paging(std::uint64_t repeated_faults, std::int64_t system_ns) {
  log_numbers(Record::paging, repeated_faults, system_ns);
}

void Recorder::queued(std::int64_t time_ns) { log_numbers(Record::queued, time_ns); }

void Recorder::interrupted(std::int64_t time_ns) { log_numbers(Record::interrupted, time_ns); }

/// They are many, so a module's path is logged only once.
void Recorder::step_sites(const StackCache& sites) {
  std::vector<const char*> modules;
  for (const StackCache::Known& known : sites.all()) {
    begin(Record::step_site);
    text(known.function->name);
    for (const std::uintptr_t address : std::span(known.stack.returns).first(known.stack.depth)) {
      const ModuleAddress place = locate(address);
      const auto module =
          static_cast<std::size_t>(std::ranges::find(modules, place.module) - modules.begin());
      numbers(module, place.address);
      if (module == modules.size()) text(path_of(modules.emplace_back(place.module)));
    }
    log_.append(record_);
  }
}

void Recorder::steps(StepStore& store, const StackCache& sites) noexcept {
  try {
    step_sites(sites);
    for (const StepBlock* block : store.blocks()) {
      begin(Record::steps);
      numbers(block->number, block->begin_ns, block->end_ns - block->begin_ns, block->starts);
      record_.append(block->bytes.data(), block->used);
      log_.append(record_);
    }
    log_numbers(Record::windows, store.windows().start_up_ns, store.windows().period_ns,
                store.windows().width_ns);
  } catch (const std::exception&) {
    // Without their last record, the blocks do not count.
  }
}

void Recorder::fact(std::string_view key, std::string_view value) {
  begin(Record::fact);
  text(key);
  text(value);
  log_.append(record_);
}

void Recorder::left_out(std::string_view reason) {
  begin(Record::left_out);
  record_ += reason;
  log_.append(record_);
}

void Recorder::lost(std::string_view which) {
  begin(Record::lost);
  record_ += which;
  log_.append(record_);
}

void Recorder::resume() { log_numbers(Record::resumed); }

void Recorder::stop(std::string_view reason) noexcept {
  std::array<char, LogWriter::max_last_bytes> buffer{static_cast<char>(Record::stopped)};
  log_.append_last({buffer.data(), 1 + reason.copy(buffer.data() + 1, buffer.size() - 1)});
}

void Recorder::finish() noexcept {
  const auto type = static_cast<char>(Record::end);
  log_.append_last({&type, 1});
}

void Recorder::begin(Record type) { record_.assign(1, static_cast<char>(type)); }

void Recorder::number(std::uint64_t value) {
  std::array<char, max_varint_bytes> buffer{};
  record_.append(buffer.data(), static_cast<std::size_t>(put_varint(buffer.data(), value) - buffer.data()));
}

void Recorder::text(std::string_view value) {
  number(value.size());
  record_ += value;
}

/// As runs of evenly spaced numbers, which is what rows and columns of a process grid are.
void Recorder::ranks(std::span<const int> values) {
  number(values.size());
  for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
    const int stride = first + 1 < values.size() ? values[first + 1] - values[first] : 0;
    end = first + 1;
    while (end < values.size() && values[end] - values[end - 1] == stride) ++end;
    numbers(values[first], zigzag(stride), end - first);
  }
}

}  // namespace a2av::capture
