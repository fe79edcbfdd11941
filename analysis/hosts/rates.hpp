#pragma once

#include <span>
#include <vector>

#include "core/result_format/result.hpp"

namespace a2av {

/// How many of a host's ranks measure its link together. One core seldom fills a fast one.
inline constexpr Rank max_link_streams = 8;
/// Below this share of the usual rate, a host is slow.
inline constexpr double slow_share = 0.7;

/// The median host's.
HostRates usual_rates(std::span<const HostRates> rates);

/// Per host, its rates over the usual ones where they are clearly lower, and otherwise 1. It is set only
/// beside hosts that were measured with as many of their `ranks`: for a link, with up to `link_streams`.
std::vector<HostRates> shortfalls(std::span<const HostRates> rates, std::span<const Rank> ranks,
                                  Rank link_streams = max_link_streams);

struct SlowHost {
  Id host = 0;
  double link = 1;     ///< its share of the usual rate, in the worse direction
  double on_node = 1;  ///< likewise, among its own ranks
};

struct HostFigures {
  HostRates usual{};
  std::vector<SlowHost> slow{};
  std::vector<Id> slowest_first{};  ///< all hosts, by their links
};

/// Empty if it has no rates.
HostFigures host_figures(const Result& result);
HostFigures host_figures(const LinkCheck& check);

}  // namespace a2av
