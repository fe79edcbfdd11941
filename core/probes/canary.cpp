#include "core/probes/canary.hpp"

#include <cstring>

namespace a2av::probes {
namespace {

constexpr std::size_t links = 32;
/// An odd number of lines, so that they do not compete for a cache's sets.
constexpr Bytes link_bytes = 37 * line_bytes;

void follow_links(const void* link) {
  while (link != nullptr) link = *static_cast<const void* const volatile*>(link);
}

[[gnu::noinline]] std::int64_t time_loads(const Mapping& chain) {
  const std::byte* first = chain.data();
  const std::int64_t before = ticks();
  follow_links(first);
  return ticks() - before;
}

Mapping new_chain() {
  Mapping chain(links * link_bytes, Pages::small);
  // The last link is null.
  const auto link = [&](std::size_t step) { return chain.data() + scattered(step, links) * link_bytes; };
  for (std::size_t step = 0; step < links; ++step) {
    const std::byte* next = step + 1 < links ? link(step + 1) : nullptr;
    std::memcpy(link(step), static_cast<const void*>(&next), sizeof next);
  }
  return chain;
}

}  // namespace

Canary::Canary(const CacheSweeper& sweeper) : chain_(new_chain()), own_chain_(new_chain()) {
  // Other programs can only add to a warm reading. A sweep may also leave some of the chain.
  std::array<std::int64_t, 5> swept{};
  for (std::int64_t& ticks : swept) {
    warm();
    warm_ticks_ = std::min({warm_ticks_, time_loads(chain_), time_loads(chain_)});
    sweeper.sweep_data(1);
    ticks = time_loads(chain_);
  }
  std::ranges::sort(swept);
  swept_ticks_ = swept[swept.size() / 2];
}

void Canary::warm_all() const {
  follow_links(own_chain_.data());
  warm();
}

void Canary::warm() const { follow_links(chain_.data()); }

std::int32_t Canary::coldness_of(const Mapping& chain) const {
  constexpr std::int64_t least_steps = 8;
  const std::int64_t steps = swept_ticks_ - warm_ticks_;
  if (steps < std::max(least_steps, warm_ticks_ / 4)) return Coldness::undetermined;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(
      (time_loads(chain) - warm_ticks_) * Coldness::swept / steps, 0, Coldness::most));
}

}  // namespace a2av::probes
