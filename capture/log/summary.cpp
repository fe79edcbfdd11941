#include "capture/log/summary.hpp"

#include <utility>

#include "core/base/varint.hpp"

namespace a2av::capture {
namespace {

constexpr std::size_t first_counters = 16;
constexpr std::int64_t longest_between_refreshes_ns = 1'000'000'000;

}  // namespace

Summary::Summary(LogWriter& log) : log_(log), index_(2 * first_counters) {
  add_threads(0);
  clocks_ = &counter_for(rank_log::clocks_key);
  latest_ = &counter_for(rank_log::latest_key);
}

[[gnu::noinline]] void Summary::add_threads(std::uint32_t last) {
  for (auto thread = static_cast<std::uint32_t>(threads_.size()); thread <= last; ++thread) {
    ThreadCounters counters{{}, &counter_for(rank_log::actions_key(thread))};
    for (std::size_t each = 0; each < rank_log::accounts; ++each)
      counters.times[each] = &counter_for(rank_log::time_key(static_cast<rank_log::Account>(each), thread));
    threads_.push_back(counters);
  }
}

[[gnu::noinline]] rank_log::Counter& Summary::new_counter(std::uint64_t key) {
  if (unused_.empty()) {
    const std::size_t more = std::max(used_, first_counters);
    unused_ = {static_cast<rank_log::Counter*>(log_.append_live(more * sizeof(rank_log::Counter))), more};
  }
  if (2 * ++used_ > index_.size()) {
    for (rank_log::Counter* counter : std::exchange(index_, decltype(index_)(2 * index_.size()))) {
      if (counter != nullptr) list(counter);
    }
  }
  rank_log::Counter& counter = unused_.front();
  unused_ = unused_.subspan(1);
  counter.key = key;
  list(&counter);
  return counter;
}

[[gnu::noinline]] rank_log::Counter& Summary::new_function(const Function& function) {
  std::array<char, 1 + max_varint_bytes> start{static_cast<char>(rank_log::Record::function)};
  log_.append(std::string(start.data(), put_varint(start.data() + 1, function.number)) + function.name);
  return counter_for(rank_log::function_key(function.number));
}

void Summary::list(rank_log::Counter* counter) {
  std::size_t slot = slot_of(counter->key);
  while (index_[slot] != nullptr) slot = (slot + 1) & (index_.size() - 1);
  index_[slot] = counter;
}

[[gnu::noinline]] void Summary::refresh() {
  const std::int64_t now = quick_ticks();
  const std::int64_t ticks = std::max<std::int64_t>(now - first_ticks_, 1);
  const std::int64_t passed_ns = monotonic_ns() - first_ns_;
  clocks_->count = static_cast<std::uint64_t>(ticks);
  clocks_->sum = static_cast<std::uint64_t>(passed_ns);
  // Sooner at first, so that a short run that is killed has a summary too.
  due_ticks_ = now + ticks / (1 + passed_ns / longest_between_refreshes_ns);
  log_.refresh_live();
}

}  // namespace a2av::capture
