#include "probes/canary.hpp"

#include <cstring>

namespace a2av::probes {
namespace {

constexpr std::size_t links = 32;
/// An odd number of lines, so that they do not compete for a cache's sets.
constexpr Bytes link_bytes = 37 * line_bytes;
constexpr Bytes branching_bytes = Bytes{96} * 32;

void follow_links(const void* link) {
  while (link != nullptr) link = *static_cast<const void* const volatile*>(link);
}

/// Conditional branches that are all taken. One that the predictor has forgotten is expected not to be.
[[gnu::noinline]] void take_branches() {
#if defined(__x86_64__)
  asm volatile("cmp %%eax, %%eax\n .rept 96\n je 1f\n .p2align 5\n1:\n.endr" : : : "cc");
#elif defined(__aarch64__)
  asm volatile(".rept 96\n cbz xzr, 1f\n .p2align 5\n 1:\n .endr");
#endif
}

/// Their code is loaded first, so that the caches do not count twice.
[[gnu::noinline]] std::int64_t time_branches() {
#if defined(__x86_64__) || defined(__aarch64__)
  const auto* code = reinterpret_cast<const volatile char*>(take_branches);
  for (Bytes at = 0; at < branching_bytes; at += line_bytes) [[maybe_unused]] const char loaded = code[at];
#endif
  const std::int64_t before = ticks();
  take_branches();
  return ticks() - before;
}

[[gnu::noinline]] std::int64_t time_loads(const Mapping& chain) {
  const std::byte* first = chain.data();
  const std::int64_t before = ticks();
  follow_links(first);
  return ticks() - before;
}

Mapping new_chain() {
  Mapping chain(links * link_bytes, Pages::small);
  // In no steady order, which a prefetcher would follow. The last link is null.
  const auto link = [&](std::size_t step) {
    return chain.data() + step * (step + 1) / 2 % links * link_bytes;
  };
  for (std::size_t step = 0; step < links; ++step) {
    const std::byte* next = step + 1 < links ? link(step + 1) : nullptr;
    std::memcpy(link(step), static_cast<const void*>(&next), sizeof next);
  }
  return chain;
}

}  // namespace

Canary::Canary(const CacheSweeper& sweeper) : data_(new_chain()), own_data_(new_chain()) {
  // Other programs can only add to any of these.
  for (int round = 0; round < 4; ++round) {
    warm();
    loads_.warm_ticks = std::min({loads_.warm_ticks, time_loads(data_), time_loads(data_)});
    branches_.warm_ticks = std::min({branches_.warm_ticks, time_branches(), time_branches()});
    CacheSweeper::sweep_code(1);
    sweeper.sweep_data(1);
    loads_.swept_ticks = std::min(loads_.swept_ticks, time_loads(data_));
    branches_.swept_ticks = std::min(branches_.swept_ticks, time_branches());
  }
}

void Canary::train() const {
  follow_links(own_data_.data());
  for (int round = 0; round < 4; ++round) [[maybe_unused]] const Coldness reading = coldness();
}

std::int32_t Canary::own_paths() const { return loads_.coldness(time_loads(own_data_)); }

void Canary::warm() const {
  follow_links(data_.data());
  take_branches();
}

std::int32_t Canary::Scale::coldness(std::int64_t ticks) const {
  constexpr std::int64_t least_steps = 8;
  if (swept_ticks - warm_ticks < std::max(least_steps, warm_ticks / 4)) return Coldness::undetermined;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(
      (ticks - warm_ticks) * Coldness::swept / (swept_ticks - warm_ticks), 0, Coldness::most));
}

Coldness Canary::coldness() const {
  const std::int64_t load_ticks = time_loads(data_);
  const std::int64_t branch_ticks = time_branches();
  // Nothing is colder for a predictor than being swept.
  return {loads_.coldness(load_ticks), std::min(branches_.coldness(branch_ticks), Coldness::swept)};
}

}  // namespace a2av::probes
