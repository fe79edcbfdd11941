#include "core/probes/caches.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>
#include <utility>

#include "core/probes/cache_sizes.hpp"

namespace a2av::probes {
namespace {

/// 2 KiB of code with 128 taken branches, each at its own address.
template <std::size_t Number>
[[gnu::noinline]] void code_block() {
#if defined(__x86_64__)
  asm volatile(".rept 128\n jmp 1f\n .p2align 4\n1:\n.endr" : : "i"(Number));
#elif defined(__aarch64__) || defined(__powerpc64__)
  asm volatile(".rept 128\n b 1f\n .p2align 4\n 1:\n .endr" : : "i"(Number));
#endif
}

/// More code than any first-level cache holds, and more branches than any predictor.
constexpr auto code_blocks = []<std::size_t... Number>(std::index_sequence<Number...>) {
  return std::array{code_block<Number>...};
}
(std::make_index_sequence<128>());

void flush_line([[maybe_unused]] const std::byte* byte) {
#if defined(__x86_64__)
  // The newer instruction does not wait for each line in turn.
  static const bool overlaps = [] {
    unsigned features = 0;
    unsigned other = 0;
    return __get_cpuid_count(7, 0, &other, &features, &other, &other) != 0 &&
           (features & bit_CLFLUSHOPT) != 0;
  }();
  if (overlaps) {
    asm volatile("clflushopt %0" : : "m"(*byte) : "memory");
  } else {
    __builtin_ia32_clflush(byte);
  }
#elif defined(__aarch64__)
  asm volatile("dc civac, %0" : : "r"(byte) : "memory");
#elif defined(__powerpc64__)
  asm volatile("dcbf 0, %0" : : "r"(byte) : "memory");
#endif
}

/// Visits one of these bytes in each line.
template <class Byte, class Visit>
void for_each_line(Byte* first, Bytes bytes, Visit visit) {
  if (bytes == 0) return;
  visit(first);
  for (Bytes at = line_bytes - reinterpret_cast<std::uintptr_t>(first) % line_bytes; at < bytes;
       at += line_bytes)
    visit(first + at);
}

}  // namespace

void flush_lines(const std::byte* first, Bytes bytes) { for_each_line(first, bytes, flush_line); }

void finish_flushing() {
#if defined(__x86_64__)
  __builtin_ia32_mfence();
#elif defined(__aarch64__)
  asm volatile("dsb sy" : : : "memory");
#else
  __sync_synchronize();
#endif
}

void rewrite_lines(std::byte* first, Bytes bytes) {
  for_each_line(first, bytes, [](volatile std::byte* byte) {
    const std::byte value = *byte;
    *byte = value;
  });
}

// Twice a cache's size displaces nearly all of it. A core's cache may shield what it has from lines that it
// sees for the first time, so that part is walked twice.
CacheSweeper::CacheSweeper(Bytes shared_bytes)
    : core_bytes_(4 * cache_sizes().core), all_bytes_(core_bytes_ / 2 + 2 * shared_bytes) {}

void CacheSweeper::allocate() {
  data_ = Mapping(all_bytes_, Pages::small);
  data_.touch();
}

double CacheSweeper::deepest() const {
  return 0.5 + static_cast<double>(all_bytes_) / static_cast<double>(core_bytes_);
}

void CacheSweeper::sweep_data(double depth) const {
  const auto bytes = static_cast<Bytes>(std::min(depth, deepest()) * static_cast<double>(core_bytes_));
  const Bytes first = std::min(bytes, core_bytes_ / 2);
  rewrite_lines(data_.data(), first);
  rewrite_lines(data_.data(), std::min(all_bytes_, bytes - first));
}

void CacheSweeper::sweep_code() {
  for (const auto block : code_blocks) block();
}

}  // namespace a2av::probes
