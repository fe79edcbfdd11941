#pragma once

#include <array>
#include <vector>

#include "capture/entries.hpp"
#include "capture/log/log_writer.hpp"
#include "core/base/clock.hpp"
#include "core/trace/file/rank_log_format.hpp"

namespace a2av::capture {

/// The processor's own counter, which is read in half the time of the system's clock.
inline std::int64_t quick_ticks() {
#if defined(__x86_64__)
  return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
#elif defined(__aarch64__)
  std::int64_t now = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(now));
  return now;
#else
  return monotonic_ns();
#endif
}

/// One message or collective call, as it is added to a summary.
struct Counted {
  std::uint64_t key = 0;
  std::uint64_t bytes = 0;
};

/// A thread's time inside one call.
struct Stay {
  const Interception* call = nullptr;  ///< null at the end of the run
  rank_log::Account account{};
  std::int64_t entered = 0;  ///< in ticks
  std::int64_t left = 0;
  bool acts = true;      ///< it does not merely receive or wait
  bool polls = false;    ///< it is a Test or a probe, and returns at once
  bool manages = false;  ///< it makes or frees a communicator or a window
};

/// The counters of a rank's rest. They lie in the log's live chunks, so the log grows only with the keys.
/// It is not thread-safe, uses no floating point, and throws when the log cannot grow.
class Summary {
 public:
  explicit Summary(LogWriter& log);

  void add(Counted counted) {
    rank_log::Counter& counter = counter_for(counted.key);
    ++counter.count;
    counter.sum += counted.bytes;
  }
  /// A thread that only `listens` holds nothing up, so its time is no function's.
  void add_time(std::uint32_t thread, const Stay& stay, bool listens) {
    if (thread >= threads_.size()) [[unlikely]]
      add_threads(thread);
    ThreadCounters& own = threads_[thread];
    // A callback of the application's may have made calls inside this one, and those are counted already.
    const std::int64_t entered = std::max(stay.entered, own.left);
    if (entered < last_left_ && own.left != last_left_) [[unlikely]]
      add({rank_log::overlaps_key});
    last_left_ = own.left = stay.left;
    own.actions->count += stay.acts ? 1 : 0;
    rank_log::Counter& counter = *own.times[static_cast<std::size_t>(stay.account)];
    ++counter.count;
    // A thread may have moved to a socket whose counter is behind.
    const auto ticks = static_cast<std::uint64_t>(std::max<std::int64_t>(stay.left - entered, 0));
    counter.sum += ticks;
    rank_log::Counter*& of_function = functions_[stay.call->function->number];
    if (of_function == nullptr) [[unlikely]]
      of_function = &new_function(*stay.call->function);
    ++of_function->count;
    of_function->sum += listens ? 0 : ticks;
    latest_->count = static_cast<std::uint64_t>(std::max<std::int64_t>(stay.left - first_ticks_, 0));
    if (stay.left >= due_ticks_) [[unlikely]]
      refresh();
  }
  /// Notes that some calls are not in the log, or that their traffic is not.
  void leave_out() { add({rank_log::left_out_key}); }

  /// Compares the two clocks, and brings the file up to date. It comes by itself at least once a second.
  void refresh();

 private:
  struct ThreadCounters {
    std::array<rank_log::Counter*, rank_log::accounts> times{};
    rank_log::Counter* actions = nullptr;
    std::int64_t left = 0;
  };

  void add_threads(std::uint32_t last);
  rank_log::Counter& counter_for(std::uint64_t key) {
    for (std::size_t slot = slot_of(key); index_[slot] != nullptr; slot = (slot + 1) & (index_.size() - 1)) {
      if (index_[slot]->key == key) return *index_[slot];
    }
    return new_counter(key);
  }
  [[nodiscard]] std::size_t slot_of(std::uint64_t key) const {
    return (key * 0x9E3779B97F4A7C15 >> 32 ^ key >> 48) & (index_.size() - 1);
  }
  rank_log::Counter& new_counter(std::uint64_t key);
  rank_log::Counter& new_function(const Function& function);
  void list(rank_log::Counter* counter);

  LogWriter& log_;
  std::vector<rank_log::Counter*> index_;  ///< open addressing, at most half full
  std::span<rank_log::Counter> unused_;
  std::size_t used_ = 0;
  std::int64_t first_ticks_ = quick_ticks();
  std::int64_t first_ns_ = monotonic_ns();
  std::int64_t due_ticks_ = 0;
  std::vector<ThreadCounters> threads_;
  std::array<rank_log::Counter*, most_functions> functions_{};
  std::int64_t last_left_ = 0;
  rank_log::Counter* clocks_ = nullptr;
  rank_log::Counter* latest_ = nullptr;
};

}  // namespace a2av::capture
