// A recorder has its own C++ runtime and exports none of it, so these serve the recorder alone.
// The other forms of `new` and `delete` call them.

#include <pthread.h>

#include "capture/log/own_heap.hpp"

namespace {

constinit a2av::capture::OwnHeap own_heap;

[[gnu::constructor]] void guard_forks() {
  const auto unlock = [] { own_heap.mutex().unlock(); };
  pthread_atfork([] { own_heap.mutex().lock(); }, unlock, unlock);
}

}  // namespace

[[gnu::used]] void* operator new(std::size_t size) { return own_heap.allocate(size); }
[[gnu::used]] void operator delete(void* data) noexcept { own_heap.release(data); }
[[gnu::used]] void operator delete(void* data, std::size_t /*size*/) noexcept { own_heap.release(data); }
