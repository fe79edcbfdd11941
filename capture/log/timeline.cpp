#include "capture/log/timeline.hpp"

#include <bit>
#include <tuple>
#include <utility>

#include "core/base/varint.hpp"

namespace a2av::capture {
namespace {

constexpr std::size_t most_step_bytes = 64;
constexpr unsigned no_caller = 64;
/// Past this, requests are being lost.
constexpr std::size_t most_open_parts = 1 << 20;
/// Less than this between two polls is the loop that makes them.
constexpr std::int64_t most_loop_us = 2;
/// A loop that is left unanswered weighs as much as so many that are answered.
constexpr std::int64_t unanswered_weight = 4;
/// A poll that follows less computing is not worth a step.
constexpr std::int64_t least_polled_us = 20;
/// MPICH gives a message the handle of a request.
constexpr std::uint64_t message_mark = std::uint64_t{1} << 63;

__extension__ using Wide = __int128;

char* put_word(char* at, std::uint32_t value) { return put_little_endian(at, value, 4); }

unsigned caller_number(const Interception& call) {
  const std::uint64_t place = reinterpret_cast<std::uintptr_t>(call.caller.resume) + call.function->number;
  return static_cast<unsigned>(place * 0x9E3779B97F4A7C15 >> 58);
}

}  // namespace

bool resolve(Part& part, const Envelope& envelope) {
  const auto senders = std::move(part.senders);
  if (!senders) return true;
  const auto source = static_cast<std::size_t>(envelope.source);
  if (source >= senders->size() || (*senders)[source] < 0) return false;
  part.subject = static_cast<std::uint32_t>((*senders)[source]);
  part.number = static_cast<std::uint32_t>(envelope.tag);
  return true;
}

Timeline::Timeline(int ranks)
    : store_(ranks),
      sums_(2 * sizeof(std::uint32_t) * static_cast<Bytes>(std::max(ranks, 1)), Pages::small) {}

void Timeline::begin_at(std::int64_t origin_ns) {
  if (calls_ > 0) return;
  origin_ns_ = origin_ns;
  left_ = stepped_ = quick_ticks();
}

void Timeline::enter(const Stay& stay, std::uint32_t thread, bool listens) {
  listens_ = listens;
  if (listens) [[unlikely]]
    return;
  ++calls_;
  if (std::exchange(thread_, thread) != thread && stay.entered < left_) [[unlikely]]
    overlapped_ = true;
  if (!missed_ && polling_.callers != 0) [[unlikely]]
    end_polling();
  unstepped_ = {has_step_ ? 0 : site_, left_, computing_};
  const std::int64_t gap =
      std::max<std::int64_t>(stay.entered - left_ - own_work_ - sites_.take_unwinding_ticks(), 0);
  loop_gap_ = missed_ && stay.polls && gap < most_loop_us * microsecond_ ? gap : 0;
  computing_ += gap - loop_gap_;
  inside_ = stay.left - stay.entered;
  left_ = std::max(stay.left, left_ + gap);
  caller_ = stay.polls ? caller_number(*stay.call) : no_caller;
  missed_ = has_step_ = false;
  site_ = stay.call != nullptr && (block_ != nullptr || left_ >= wake_) ? sites_.number_of(*stay.call) : 0;
  if (stay.manages || stay.account == rank_log::Account::io || stay.account == rank_log::Account::one_sided)
    put({Action::pause}, [](char* at) { return at; });
}

void Timeline::miss() {
  if (listens_) return;
  missed_ = true;
  if (caller_ == no_caller) return;
  polling_.callers |= std::uint64_t{1} << caller_;
  polling_.ticks += loop_gap_ + inside_;
  polling_.between += loop_gap_;
  ++polling_.polls;
  if (works_[caller_] > 0) count_as_work();
  if (computing_ < least_polled_us * microsecond_) return;
  put_poll();
  polling_.between = polling_.polls = 0;
}

/// The polls themselves are made again, since another platform's take another time.
void Timeline::count_as_work() {
  computing_ += std::min(std::exchange(polling_.between, 0), left_ - stepped_ - computing_);
  working_polls_ += std::exchange(polling_.polls, 0);
}

void Timeline::put_poll() {
  const std::uint32_t polls = std::min<std::uint32_t>(std::exchange(working_polls_, 0), INT32_MAX);
  put({.action = Action::poll, .described = polls > 1},
      [&](char* at) { return polls > 1 ? put_varint(at, polls) : at; });
}

/// The last call was no poll in vain. A loop that waits ends with an answer to one of its own polls. One that
/// ends in any other way was working, and only looked up between small pieces of work.
[[gnu::noinline]] void Timeline::end_polling() {
  if (caller_ != no_caller && (polling_.callers >> caller_ & 1) != 0) {
    works_[caller_] -= polling_.ticks;
  } else {
    for (std::uint64_t left = polling_.callers; left != 0; left &= left - 1)
      works_[static_cast<unsigned>(std::countr_zero(left))] += unanswered_weight * polling_.ticks;
    unstepped_.computing -= computing_;
    count_as_work();
    unstepped_.computing += computing_;
  }
  polling_ = {};
}

void Timeline::end() {
  const std::int64_t now = quick_ticks();
  enter({nullptr, {}, now, now}, thread_);
  wake_ = 0;
  put_poll();
  if (block_ != nullptr)
    block_->end_ns = std::max<std::int64_t>(monotonic_ns() - origin_ns_, block_->begin_ns);
}

template <class Write>
void Timeline::put(StepKind kind, Write fields) {
  if (!missed_ && polling_.callers != 0) [[unlikely]]
    end_polling();
  if (unstepped_.site != 0) [[unlikely]]
    put_unstepped();
  if (block_ == nullptr ? left_ >= wake_ : block_->used + most_step_bytes > block_->bytes.size()) [[unlikely]]
    turn_block();
  if (block_ != nullptr) {
    char* at = put_varint(block_->bytes.data() + block_->used, code_of(kind));
    at = put_varint(at, has_step_ ? 0 : 1 + site_);
    // A number below 0 would read as a huge one, and cost the run its timeline.
    const std::int64_t length = std::max<std::int64_t>(left_ - stepped_, 0);
    const std::int64_t computing = std::clamp<std::int64_t>(computing_, 0, length);
    at = put_varint(at, static_cast<std::uint64_t>(computing));
    at = put_varint(at, static_cast<std::uint64_t>(length - computing));
    block_->used = static_cast<std::uint16_t>(fields(at) - block_->bytes.data());
  }
  starts_ += kind.starts ? 1 : 0;
  stepped_ = left_;
  computing_ = 0;
  has_step_ = true;
}

/// Time in a probe, or in Tests that found nothing, gets a step if another call follows. So it keeps its
/// site.
[[gnu::noinline]] void Timeline::put_unstepped() {
  auto [site, left, computing] = std::exchange(unstepped_, {});
  // A loop's work may have been counted late, and no step can compute for longer than it lasts.
  computing = std::max(computing, computing_ - (left_ - left));
  if (site == site_ || left - stepped_ - computing < most_loop_us * microsecond_) return;
  const auto own = std::tuple(site_, left_, computing_ - computing);
  std::tie(site_, left_, computing_) = std::tie(site, left, computing);
  put_poll();
  std::tie(site_, left_, computing_) = own;
  has_step_ = false;
}

/// Windows go by the system's clock, since the hosts' counters have no common rate.
[[gnu::noinline]] void Timeline::turn_block() {
  const std::int64_t ticks = std::max<std::int64_t>(quick_ticks() - first_, 1);
  const std::int64_t passed_ns = std::max<std::int64_t>(monotonic_ns() - first_ns_, 1);
  const std::int64_t now_ns = std::max<std::int64_t>(first_ns_ + passed_ns - origin_ns_, 0);
  const auto ticks_in = [&](std::int64_t ns) {
    return static_cast<std::int64_t>(Wide{ns} * ticks / passed_ns);
  };
  microsecond_ = ticks_in(1000);
  const auto since_ns = static_cast<std::int64_t>(Wide{first_ + ticks - stepped_} * passed_ns / ticks);
  const std::int64_t begin_ns = std::clamp<std::int64_t>(now_ns - since_ns, 0, now_ns);
  if (block_ != nullptr) block_->end_ns = std::max(begin_ns, block_->begin_ns);
  ++blocks_;
  block_ = store_.keeps(begin_ns, now_ns) ? &store_.add(begin_ns) : nullptr;
  if (block_ == nullptr) {
    wake_ = first_ + ticks + ticks_in(store_.windows().next_from(now_ns) - now_ns) / 2;
    return;
  }
  block_->number = blocks_;
  block_->starts = starts_;
}

/// Where a sender's sum equals its receiver's, both have counted the same messages. So the two can be matched
/// from there on, with no count for each tag.
std::uint32_t Timeline::tally(const Part& part) {
  const std::uint64_t stream = (std::uint64_t{part.lineage} << 32 ^ part.number) * 0x9E3779B97F4A7C15;
  std::uint32_t& sum = reinterpret_cast<std::uint32_t*>(
      sums_.data())[2 * std::size_t{part.subject} + (part.kind.action == Action::send ? 0 : 1)];
  return sum += static_cast<std::uint32_t>((stream ^ stream >> 29) * 0xBF58476D1CE4E5B9 >> 32) | 1;
}

/// A receive that has only started says nothing yet of its message.
void Timeline::put_part(const Part& part, bool starts) {
  StepKind kind = part.kind;
  kind.starts = starts;
  const Action action = kind.action;
  if (action == Action::receive && starts) return put(kind, [](char* at) { return at; });
  const bool is_message = action == Action::send || action == Action::receive;
  const std::uint32_t word = is_message ? tally(part) : part.lineage;
  put(kind, [&](char* at) {
    at = put_varint(at, part.subject);
    if (action != Action::call) at = put_word(at, word);
    if (!is_message) at = put_varint(at, part.number);
    if (action == Action::collective) at = put_varint(at, static_cast<std::uint64_t>(part.function));
    return action == Action::send || kind.described ? put_varint(at, part.bytes) : at;
  });
}

void Timeline::put_wait(const Part& part, std::uint64_t start, bool freed) {
  const bool received = part.kind.action == Action::receive;
  const std::uint32_t sum = received ? tally(part) : 0;
  listened_ += listens_ ? 1 : 0;
  put({.action = Action::wait, .detached = freed || listens_, .described = received}, [&](char* at) {
    at = put_varint(at, starts_ - start);
    return received ? put_word(put_varint(at, part.subject), sum) : at;
  });
}

void Timeline::add(std::span<const Part> parts) {
  if (parts.size() == 1 && !listens_) return put_part(parts[0], false);
  std::uint64_t start = starts_;
  for (const Part& part : parts) put_part(part, true);
  for (const Part& part : parts) put_wait(part, start++, false);
}

void Timeline::start(std::span<const Part> parts, std::uint64_t request) {
  if (open_.size() > most_open_parts) give_up();
  if (!sound_ || parts.empty()) return;
  for (const Part& part : parts) {
    OpenParts::Open& open = open_.add(request);
    open.part = part;
    open.start = starts_;
    open.has_sibling = &part != &parts.back();
    if (part.senders) need_statuses(1);
    put_part(part, true);
  }
  any_open_.store(true, std::memory_order_relaxed);
}

void Timeline::complete(std::uint64_t request, const Envelope& envelope, bool freed) {
  open_.for_oldest(request, true, [&](OpenParts::Open& open) {
    if (open.needs_status()) need_statuses(-1);
    if (resolve(open.part, envelope) && !(open.may_be_cancelled && (envelope.cancelled || freed)))
      put_wait(open.part, open.start, freed);
  });
  any_open_.store(open_.size() > 0, std::memory_order_relaxed);
}

void Timeline::cancel(std::uint64_t request) {
  open_.for_oldest(request, false, [&](OpenParts::Open& open) {
    if (!open.needs_status()) need_statuses(1);
    open.may_be_cancelled = true;
  });
}

void Timeline::hold(std::uint64_t message, const Part& part) {
  open_.add(message ^ message_mark).part = part;
}

std::optional<Part> Timeline::take(std::uint64_t message) {
  std::optional<Part> held;
  open_.for_oldest(message ^ message_mark, true, [&](const OpenParts::Open& open) { held = open.part; });
  return held;
}

/// The lock is held, so a plain store will do.
void Timeline::need_statuses(int more) {
  needing_status_.store(needing_status_.load(std::memory_order_relaxed) + more, std::memory_order_relaxed);
}

}  // namespace a2av::capture
