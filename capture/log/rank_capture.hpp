#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <string>

#include "capture/log/devices.hpp"
#include "capture/log/float_guard.hpp"
#include "capture/log/recorder.hpp"
#include "capture/log/requests.hpp"
#include "capture/log/settings.hpp"
#include "capture/log/threads.hpp"
#include "core/base/clock.hpp"

namespace a2av::capture {

/// One rank's capture, for as long as it uses MPI: its log, its lock, and the rule that a failure costs
/// one warning and the rest of the log, never the application.
class RankCapture {
 public:
  /// Opens the log. If that fails, `problem` says why and nothing is recorded.
  /// `threads` is whether MPI allows calls from several threads at once.
  RankCapture(Settings settings, const ProcessInfo& process, bool threads);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] bool logging() const { return logging_.load(std::memory_order_relaxed); }
  /// Whether MPI allows calls from several threads at once.
  [[nodiscard]] bool has_threads() const { return has_threads_.load(std::memory_order_relaxed); }
  /// Call it from inside `guarded`.
  ThreadState& own_thread() { return has_threads() ? threads_.own() : threads_.only(); }
  /// Lets the many Wait and Test calls that have nothing to do with us skip the lock.
  [[nodiscard]] const Requests& requests() const { return requests_; }

  /// Set while capture itself communicates, inside MPI_Init and MPI_Finalize.
  static inline std::atomic<bool> own_messages = false;
  [[nodiscard]] bool summing() const { return logging() && !own_messages.load(std::memory_order_relaxed); }

  /// Adds a call to the summary. It needs no `guarded`.
  void sum(const Stay& stay, std::span<const Counted> traffic = {}) noexcept {
    sum(stay, traffic, [](Timeline& /*timeline*/) {});
  }
  /// And then runs `add_steps(timeline)`, if there is one.
  template <class AddSteps>
  void sum(const Stay& stay, std::span<const Counted> traffic, AddSteps add_steps) noexcept {
    try {
      const auto lock = lock_if_threads();
      if (!summing()) [[unlikely]]
        return;
      sum_locked(stay, traffic);
      if (timeline_) add_steps(*timeline_);
    } catch (const std::exception& error) {
      stop(error.what());
    }
  }
  /// The same, from inside `locked`.
  void sum_locked(const Stay& stay, std::span<const Counted> traffic = {}) {
    ThreadState& thread = own_thread();
    thread.takes_part = thread.takes_part || stay.acts;
    if (timeline_) timeline_->enter(stay, thread.number, !thread.takes_part);
    Summary& summary = recorder_->summary();
    if (paused_.load(std::memory_order_relaxed)) [[unlikely]]
      return summary.leave_out();
    sum_locked(traffic);
    summary.add_time(thread.number, stay, !thread.takes_part);
  }
  void sum_locked(std::span<const Counted> traffic) {
    if (paused_.load(std::memory_order_relaxed)) return;
    for (const Counted& counted : traffic) recorder_->summary().add(counted);
  }

  /// Null if none is kept. Change it only from inside `locked`.
  Timeline* timeline() { return timeline_ ? &*timeline_ : nullptr; }

  Prober& prober() { return prober_; }
  [[nodiscard]] bool may_count_faults(std::int64_t now_ns) const {
    return settings_.probes && fault_budget_.allows(now_ns);
  }
  /// While the counts find nothing, they thin out.
  void charge_fault_count(std::int64_t now_ns, std::int64_t spent_ns, std::uint32_t faults) {
    constexpr int most = 16;
    const int price = faults > 0 ? 1 : std::min(most, fault_price_.load(std::memory_order_relaxed) + 1);
    fault_price_.store(price, std::memory_order_relaxed);
    fault_budget_.charge(now_ns, price * spent_ns);
  }
  /// Call it last in a call that is recorded in full.
  void arm_prober(std::int64_t exit_ns) {
    if (prober_.wants_arming(exit_ns) && !paused_.load(std::memory_order_relaxed)) [[unlikely]]
      prober_.arm();
    note_library_ran();
  }
  /// Call it last in any other call that communicates.
  void note_library_ran(std::span<const Counted> traffic = {}) {
    if (prober_.armed()) [[unlikely]]
      keep_prober_warm(traffic);
    // Threads may lose a count, which costs less than sharing one.
    const int left = until_timed_return_.load(std::memory_order_relaxed);
    until_timed_return_.store(left - 1, std::memory_order_relaxed);
    if (left <= 1) [[unlikely]]
      time_return();
  }

  /// Runs `work`, and ends the log if it throws.
  template <class Work>
  void guarded(Work work) noexcept {
    const FloatGuard guard;
    guarded_without_floats(work);
  }
  /// The same, a few nanoseconds quicker.
  template <class Work>
  void guarded_without_floats(Work work) noexcept {
    if (!logging()) [[unlikely]]
      return;
    try {
      work();
    } catch (const std::exception& error) {
      stop(error.what());
    }
  }

  /// Runs `work(recorder, requests)` under the lock. It must not call MPI, whose own lock another thread may
  /// hold while it waits for this one. Call it from inside `guarded`.
  template <class Work>
  void locked(Work work) {
    const auto lock = lock_if_threads();
    if (!logging()) [[unlikely]]
      return;
    work(*recorder_, requests_);
  }
  template <class Work>
  void guarded_and_locked(Work work) noexcept {
    guarded([&] { locked(work); });
  }

  /// Returns whether a call's buffer is a GPU's, and logs the first that is. `now` is in ticks. It needs no
  /// `guarded`.
  bool check_device(const void* buffer, std::int64_t now) noexcept {
    return may_have_devices(now) && ask_drivers(buffer);
  }

  void set_paused(bool paused) { paused_.store(paused, std::memory_order_relaxed); }
  /// Whether MPI_Pcontrol and the call window let the next call through. Call it from inside `locked`.
  bool admit(bool in_full) {
    const std::uint64_t number = calls_;
    if (in_full) ++calls_;
    if (number >= settings_.first_call && number <= settings_.last_call &&
        !paused_.load(std::memory_order_relaxed)) {
      return true;
    }
    if (in_full) leave_out(limited_, "MPI_Pcontrol or the call window left calls out");
    recorder_->summary().leave_out();
    return false;
  }
  /// Notes a call whose communicator reaches outside MPI_COMM_WORLD. Call it from inside `locked`.
  void leave_out_foreign() {
    leave_out(foreign_, "calls with spawned or connected processes are left out");
    recorder_->summary().leave_out();
  }

  /// Notes a datatype whose layout is not recorded. Call it from inside `locked`.
  void leave_out_datatype() {
    leave_out(
        indescribable_,
        "a datatype is a distributed array or has too many blocks, so it is recorded as contiguous bytes");
  }

  /// Notes that a call has several messages for one neighbour. Call it from inside `locked`.
  void leave_out_repeats() {
    leave_out(repeats_, "a call's messages to a repeated neighbour are recorded as one, of their total size");
  }

  /// Notes that a call in flight will never be seen to complete. Call it from inside `locked`.
  void lose_call();

  /// Ends the log, when the rank has finalised MPI and all its sessions.
  void finish() noexcept;
  /// For MPI_Init or a session that comes later than the first: opens a finished log again.
  void resume(bool threads) noexcept;

 private:
  /// Even a free lock is dear here: it waits for the stores that MPI has just made to another core.
  std::unique_lock<std::mutex> lock_if_threads() {
    return has_threads() ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
  }
  void open_log(const std::string& name, const ProcessInfo& process);
  bool ask_drivers(const void* buffer) noexcept;
  void keep_prober_warm(std::span<const Counted> traffic);
  void time_return() noexcept;
  void leave_out(bool& noted, const char* reason);
  void stop(const char* reason) noexcept;

  Settings settings_;
  int rank_;
  std::atomic<bool> has_threads_;
  Threads threads_;
  Budget fault_budget_;
  std::atomic<int> fault_price_ = 1;
  std::atomic<int> until_timed_return_ = 0;
  std::string problem_;
  std::string token_;
  std::mutex mutex_;
  std::optional<Recorder> recorder_;
  std::optional<Timeline> timeline_;
  Requests requests_;
  std::uint64_t calls_ = 0;
  bool finished_ = false;
  bool limited_ = false;
  bool foreign_ = false;
  bool indescribable_ = false;
  bool repeats_ = false;
  bool lost_ = false;
  std::atomic<bool> logging_ = false;
  std::atomic<bool> paused_;
  std::atomic<bool> device_seen_ = false;
  Prober prober_;
};

}  // namespace a2av::capture
