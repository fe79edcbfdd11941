#include "replay/runtime/caches.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/clock.hpp"

namespace a2av::replay {
namespace {

// The model's two constants. They are the same for every application and machine; see docs/method.md.
constexpr double data_bytes_per_ns = 3;
constexpr double ns_per_code_block = 5'000;

constexpr Bytes line_bytes = 64;

/// 32 KiB of code with 1,024 taken branches, each at its own address.
template <std::size_t Number>
[[gnu::noinline]] void code_block() {
#if defined(__x86_64__)
  asm volatile(".rept 1024\n jmp 1f\n .p2align 5\n1:\n.endr" : : "i"(Number));
#elif defined(__aarch64__) || defined(__powerpc64__)
  asm volatile(".rept 1024\n b 1f\n .p2align 5\n 1:\n .endr" : : "i"(Number));
#endif
}

constexpr auto code_blocks = []<std::size_t... Number>(std::index_sequence<Number...>) {
  return std::array{code_block<Number>...};
}
(std::make_index_sequence<16>());

Bytes cache_bytes(int name, long at_least) { return static_cast<Bytes>(std::max(sysconf(name), at_least)); }
Bytes data_bytes(std::int64_t gap_ns, Bytes most) {
  return static_cast<Bytes>(
      std::min(static_cast<double>(gap_ns) * data_bytes_per_ns, static_cast<double>(most)));
}
std::size_t block_count(std::int64_t gap_ns) {
  return static_cast<std::size_t>(
      std::min<double>(static_cast<double>(gap_ns) / ns_per_code_block, code_blocks.size()));
}

}  // namespace

// Twice a cache's size displaces nearly all of it, whatever its policy.
CacheSweeper::CacheSweeper(Id processes)
    : core_bytes_(2 * cache_bytes(_SC_LEVEL2_CACHE_SIZE, 512 << 10)),
      all_bytes_(core_bytes_ + 2 * cache_bytes(_SC_LEVEL3_CACHE_SIZE, 16 << 20) / processes) {}

void CacheSweeper::touch(Bytes begin, Bytes end) const {
  volatile std::byte* lines = data_.data();
  for (Bytes at = begin; at < end; at += line_bytes) lines[at] = lines[at] ^ std::byte{1};
}

void CacheSweeper::sweep_shared(std::int64_t gap_ns) const {
  touch(core_bytes_, data_bytes(gap_ns, all_bytes_));
}

double CacheSweeper::core_share(std::int64_t gap_ns) const {
  return (static_cast<double>(data_bytes(gap_ns, core_bytes_)) / static_cast<double>(core_bytes_) +
          static_cast<double>(block_count(gap_ns)) / code_blocks.size()) /
         2;
}

std::int64_t CacheSweeper::core_time_ns(std::int64_t gap_ns) const {
  return static_cast<std::int64_t>(whole_core_ns_ * core_share(gap_ns));
}

void CacheSweeper::sweep_core(std::int64_t gap_ns) {
  const std::int64_t began_ns = monotonic_ns();
  touch(0, data_bytes(gap_ns, core_bytes_));
  for (const auto block : std::span(code_blocks).first(block_count(gap_ns))) block();
  if (const double share = core_share(gap_ns); share > 0.1) {
    const double wanted_ns = 1.5 * static_cast<double>(monotonic_ns() - began_ns) / share;
    whole_core_ns_ = std::clamp(wanted_ns, whole_core_ns_ * 0.995, whole_core_ns_ * 1.25);
  }
}

}  // namespace a2av::replay
