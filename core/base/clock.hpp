#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <span>
#include <vector>

// One clock across hosts, for capture and replay alike. Header-only, and the caller brings the messages.

namespace a2av {

inline std::int64_t clock_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

inline std::int64_t monotonic_ns() { return clock_ns(CLOCK_MONOTONIC); }

/// Equal for processes that read the same monotonic clock: one boot of one kernel, and one time namespace.
/// `host` stands in for the boot where /proc is hidden.
inline std::uint64_t clock_identity(std::uint64_t host) {
  std::uint64_t hash = 0;
  for (const char* path : {"/proc/sys/kernel/random/boot_id", "/proc/self/timens_offsets"}) {
    std::FILE* file = std::fopen(path, "re");
    if (file == nullptr) continue;
    for (int c = 0; (c = std::fgetc(file)) != EOF;) hash = (hash ^ static_cast<unsigned>(c)) * 0x100000001b3;
    std::fclose(file);
  }
  return hash == 0 ? host : hash;
}

/// At `local_ns` on its own clock, a rank was `offset_ns` behind rank 0's, give or take `error_ns`.
struct ClockOffset {
  std::int64_t local_ns = 0;
  std::int64_t offset_ns = 0;
  std::int64_t error_ns = 0;
};

/// The lowest rank of each distinct clock, in rising order.
inline std::vector<int> clock_leaders(std::span<const std::uint64_t> identities) {
  std::vector<int> ranks(identities.size());
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) ranks[rank] = static_cast<int>(rank);
  const auto identity = [&](int rank) { return identities[static_cast<std::size_t>(rank)]; };
  std::ranges::stable_sort(ranks, {}, identity);
  const auto same_clock = [&](int a, int b) { return identity(a) == identity(b); };
  ranks.erase(std::unique(ranks.begin(), ranks.end(), same_clock), ranks.end());
  std::ranges::sort(ranks);
  return ranks;
}

using ClockMessage = std::array<std::int64_t, 2>;

/// Spreads the first leader's clock down a binomial tree, in log2(leaders) rounds of ping-pong.
/// The parent's reading lies within the round trip, so half the shortest one bounds the error.
/// `link` has `now()`, `send(rank, message)` and `receive(rank)`. A rank that leads no clock returns at once.
template <class Link>
ClockOffset estimate_offset(std::span<const int> leaders, int rank, Link& link) {
  constexpr int trips = 40;
  const auto me = static_cast<std::size_t>(std::ranges::find(leaders, rank) - leaders.begin());
  ClockOffset own{link.now(), 0, 0};
  for (std::size_t step = 1; step < leaders.size() && me < leaders.size(); step *= 2) {
    if (me < step && me + step < leaders.size()) {
      for (int trip = 0; trip < trips; ++trip) {
        link.receive(leaders[me + step]);
        link.send(leaders[me + step], ClockMessage{link.now() + own.offset_ns, own.error_ns});
      }
    } else if (me >= step && me < 2 * step) {
      for (int trip = 0; trip < trips; ++trip) {
        const std::int64_t sent = link.now();
        link.send(leaders[me - step], ClockMessage{});
        const auto [reading, parent_error] = link.receive(leaders[me - step]);
        const std::int64_t half = (link.now() - sent + 1) / 2;
        if (trip == 0 || half + parent_error < own.error_ns) {
          own = {sent + half, reading - (sent + half), half + parent_error};
        }
      }
    }
  }
  return own;
}

}  // namespace a2av
