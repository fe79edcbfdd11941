#include "capture/log/own_heap.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>
#include <utility>

namespace a2av::capture {
namespace {

/// A larger block is mapped on its own, and goes back to the system.
constexpr std::size_t most_pooled_bytes = 1 << 20;

struct SizeClass {
  std::size_t number;
  std::size_t bytes;
};

/// Multiples of 16 up to 128, and then four to each doubling.
SizeClass class_of(std::size_t bytes) {
  const auto shift = std::max<std::size_t>(std::bit_width(bytes - 1), 7) - 3;
  const std::size_t steps = (bytes - 1) >> shift;
  return {4 * (shift - 4) + steps, (steps + 1) << shift};
}

void* mapped(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return start;
}

}  // namespace

void* OwnHeap::allocate(std::size_t size) {
  if (size > PTRDIFF_MAX) throw std::bad_alloc();
  const std::size_t needed = size + sizeof(Block);
  if (needed > most_pooled_bytes) return new (mapped(needed)) Block{needed, nullptr} + 1;
  const auto [number, bytes] = class_of(needed);
  const std::lock_guard lock(mutex_);
  Block*& first = free_[number];
  return (first != nullptr ? std::exchange(first, first->next_free)
                           : new (cut(bytes)) Block{bytes, nullptr}) +
         1;
}

void OwnHeap::release(void* data) noexcept {
  if (data == nullptr) return;
  Block* block = static_cast<Block*>(data) - 1;
  if (block->bytes > most_pooled_bytes) {
    munmap(block, block->bytes);
    return;
  }
  const std::lock_guard lock(mutex_);
  block->next_free = std::exchange(free_[class_of(block->bytes).number], block);
}

void* OwnHeap::cut(std::size_t bytes) {
  if (used_ + bytes > room_bytes) {
    room_ = static_cast<std::byte*>(mapped(room_bytes));
    used_ = 0;
  }
  return (room_ != nullptr ? room_ : first_room_.data()) + std::exchange(used_, used_ + bytes);
}

}  // namespace a2av::capture
