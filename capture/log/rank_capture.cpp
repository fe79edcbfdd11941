#include "capture/log/rank_capture.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "core/preload/host_board.hpp"
#include "core/preload/process.hpp"

namespace a2av::capture {

RankCapture::RankCapture(Settings settings, const ProcessInfo& process, bool threads)
    : settings_(std::move(settings)),
      rank_(process.rank),
      has_threads_(threads),
      fault_budget_(monotonic_ns(), 1000),
      token_(settings_.folder + "/.unwarned-" + std::to_string(std::hash<std::string>{}(process.job))),
      paused_(settings_.start_paused),
      prober_(settings_.probes) {
  const std::string name = "rank-" + std::to_string(rank_) + "-" +
                           std::to_string(clock_ns(CLOCK_REALTIME) / 1000) + "-" + std::to_string(getpid()) +
                           std::string(rank_log::extension);
  try {
    open_log(name, process);
    if (settings_.allow_shared_cores) recorder_->queued(0);
    own_thread().takes_part = true;
  } catch (const std::exception& error) {
    problem_ = "cannot write a log in " + settings_.folder + ": " + error.what();
    return;
  }
  try {
    if (settings_.timeline) timeline_.emplace(process.ranks);
  } catch (const std::bad_alloc&) {
    timeline_.reset();  // the rest of the log needs far less
  }
  logging_ = true;
  // A full disk stops every rank at its own moment. The one that removes this file warns for them all.
  if (rank_ != 0) return;
  const int token = open(token_.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0666);
  if (token < 0) token_.clear();
  if (token >= 0) close(token);
}

/// A parallel file system creates the files of one folder in turn, and slowly if they come from many hosts.
/// So in a large job each host has a folder, which one of its ranks makes.
void RankCapture::open_log(const std::string& name, const ProcessInfo& process) {
  const bool is_large = process.ranks > preload::few_ranks;
  const std::string folder =
      settings_.folder + (is_large ? "/" + std::string(rank_log::host_prefix) + process.host : "");
  try {
    recorder_.emplace(folder + "/" + name, settings_.max_log_bytes, process);
  } catch (const std::runtime_error&) {
    preload::HostBoard board(is_large ? folder + process.job : "", 1);
    for (; !board.has(0); usleep(500)) {
      if (!board.take_turn()) continue;
      preload::create_folders(folder);
      board.set(0);
    }
    recorder_.emplace(folder + "/" + name, settings_.max_log_bytes, process);
  }
}

[[gnu::noinline]] bool RankCapture::ask_drivers(const void* buffer) noexcept {
  const char* device = nullptr;
  guarded([&] {
    device = device_holding(buffer);
    if (device != nullptr && !device_seen_.load(std::memory_order_relaxed) && !device_seen_.exchange(true))
      locked([&](Recorder& recorder, Requests& /*requests*/) { recorder.fact(device_fact, device); });
  });
  return device != nullptr;
}

void RankCapture::lose_call() {
  if (!std::exchange(lost_, true)) recorder_->lost("started calls that no Wait or Test was seen to complete");
}

void RankCapture::leave_out(bool& noted, const char* reason) {
  if (!noted) recorder_->left_out(reason);
  noted = true;
}

[[gnu::noinline]] void RankCapture::keep_prober_warm(std::span<const Counted> traffic) {
  constexpr Bytes eager_bytes = 4096;  // of Open MPI, on a node
  prober_.keep_warm(monotonic_ns(),
                    std::ranges::any_of(traffic, [](Counted each) { return each.bytes > eager_bytes; }));
}

[[gnu::noinline]] void RankCapture::time_return() noexcept {
  const std::int64_t now = quick_ticks();
  constexpr int period = 61;  // a prime, so that no loop hides one of its calls
  until_timed_return_.store(period, std::memory_order_relaxed);
  const auto lock = lock_if_threads();
  if (timeline_ && summing()) timeline_->returns(now);
}

[[gnu::noinline]] void RankCapture::stop(const char* reason) noexcept {
  const std::lock_guard lock(mutex_);
  if (!logging_.exchange(false)) return;
  recorder_->stop(reason);
  const bool told = !token_.empty() && unlink(token_.c_str()) != 0 && errno == ENOENT;
  if (told && access(settings_.folder.c_str(), F_OK) == 0) return;
  std::fprintf(stderr, "a2av: warning: rank %d stops logging in %s: %s; the application runs on\n", rank_,
               settings_.folder.c_str(), reason);
}

void RankCapture::resume(bool threads) noexcept {
  if (threads) has_threads_ = true;
  if (!std::exchange(finished_, false)) return;
  token_.clear();
  logging_ = true;
  guarded_and_locked([](Recorder& recorder, Requests& /*requests*/) { recorder.resume(); });
}

void RankCapture::finish() noexcept {
  guarded_and_locked([&](Recorder& recorder, Requests& requests) {
    if (requests.abandon_started()) lose_call();
    if (!timeline_ || !timeline_->sound()) return;
    if (timeline_->tangled()) {
      recorder.left_out(std::string(no_timeline_note) + "threads of one rank were inside MPI at once");
    } else {
      recorder.steps(timeline_->store(), timeline_->sites());
    }
    timeline_->give_up();  // a later session is no part of it
  });
  const std::lock_guard lock(mutex_);
  if (!logging_.exchange(false)) return;
  recorder_->finish();
  finished_ = true;
  if (rank_ == 0) unlink(token_.c_str());
}

}  // namespace a2av::capture
