#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

namespace a2av::capture {

/// What capture keeps for a thread that calls MPI. It is not `thread_local`, since the main thread's would be
/// destroyed before the exit handlers that call MPI.
struct ThreadState {
  std::uint32_t number = 0;
  std::atomic<bool> taken = false;
  bool takes_part = false;  ///< it started MPI, or has done more than receive and wait

  // Of the Wait or Test that it is in, or has left by a longjmp.
  std::vector<std::byte> handles{};   ///< as they were before it
  std::vector<std::byte> statuses{};  ///< in place of those that the application ignores
  std::uint64_t starts = 0;           ///< 1 + how many calls had been started by then; 0 outside
  std::uint64_t waits = 0;            ///< so far
};

/// Gives each thread a state. That of a thread which has ended goes to the next.
class Threads {
 public:
  Threads();
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { pthread_key_delete(key_); }

  /// For a program whose threads take turns.
  ThreadState& only() { return *first_; }
  ThreadState& own() {
    void* known = pthread_getspecific(key_);
    return known != nullptr ? *static_cast<ThreadState*>(known) : take();
  }

 private:
  ThreadState& take();

  pthread_key_t key_{};
  std::mutex mutex_;
  std::deque<ThreadState> states_{1};
  ThreadState* first_ = &states_.front();
};

}  // namespace a2av::capture
