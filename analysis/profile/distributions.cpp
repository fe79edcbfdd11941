#include "analysis/profile/distributions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

std::vector<SizeClass> message_sizes(const Trace& trace) {
  std::array<SizeClass, 64> all{};
  const auto weights = weights_of(trace);
  for (Id id = 0; id < trace.patterns.size(); ++id) {
    for (const Cell& cell : trace.patterns[id].cells) {
      SizeClass& sizes = all[std::bit_width(cell.bytes) - 1];
      sizes.messages += weights[id];
      sizes.bytes += weights[id] * cell.bytes;
    }
  }
  std::vector<SizeClass> classes;
  for (std::size_t power = 0; power < all.size(); ++power) {
    if (!classes.empty() || all[power].messages > 0)
      classes.push_back({Bytes{1} << power, all[power].messages, all[power].bytes});
  }
  while (!classes.empty() && classes.back().messages == 0) classes.pop_back();
  return classes;
}

std::vector<Peers> peers_by_rank(const Trace& trace) {
  std::vector<Peers> peers(trace.ranks);
  for (const Cell& cell : weighted_sum(trace)) {
    if (cell.src == cell.dst) continue;
    ++peers[cell.src].send;
    ++peers[cell.dst].receive;
  }
  return peers;
}

}  // namespace

Distributions distributions_of(const Trace& trace, const Profile& profile) {
  return {message_sizes(trace), peers_by_rank(trace), rank_portions(trace, profile)};
}

}  // namespace a2av
