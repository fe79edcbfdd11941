#include "capture/log/threads.hpp"

#include <new>

namespace a2av::capture {

Threads::Threads() {
  if (pthread_key_create(&key_, [](void* state) { static_cast<ThreadState*>(state)->taken = false; }) != 0)
    throw std::bad_alloc();
}

[[gnu::noinline]] ThreadState& Threads::take() {
  const std::lock_guard lock(mutex_);
  std::uint32_t number = 0;
  while (number < states_.size() && states_[number].taken) ++number;
  ThreadState& state = number < states_.size() ? states_[number] : states_.emplace_back();
  state.number = number;
  state.taken = true;
  if (pthread_setspecific(key_, &state) != 0) throw std::bad_alloc();
  return state;
}

}  // namespace a2av::capture
