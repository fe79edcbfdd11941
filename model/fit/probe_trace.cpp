#include "model/fit/probe_trace.hpp"

#include <algorithm>

#include "core/trace/builder.hpp"
#include "generators/transforms/destinations.hpp"

namespace a2av::model {

Trace probe_trace(std::span<const HostId> host_of_rank) {
  constexpr Bytes small = 64;
  constexpr Bytes medium = 32 << 10;
  // Past a core's own caches, and still quick on a slow link.
  constexpr Bytes large = 4 << 20;
  constexpr Bytes most_per_link = 8 << 20;

  const auto ranks = static_cast<Rank>(host_of_rank.size());
  const Partners partners(whole_group(ranks), host_of_rank);
  const Rank on_first_host = partners.count(0, Destination::on_node) + 1;
  std::vector<std::vector<Cell>> matrices;
  /// Each of the `senders` to as many partners as it has, up to `most`.
  const auto add = [&](const Group& senders, Destination destination, Rank most, Bytes bytes) {
    std::vector<Cell> cells;
    for (const Rank src : senders) {
      for (Rank index = 0; index < std::min(most, partners.count(src, destination)); ++index)
        cells.push_back({src, partners.at(src, destination, index), bytes});
    }
    normalise(cells);
    if (!cells.empty() && std::ranges::count(matrices, cells) == 0) matrices.push_back(std::move(cells));
  };

  const Group all = whole_group(ranks);
  Group first_host = all;
  std::erase_if(first_host, [&](Rank rank) { return host_of_rank[rank] != host_of_rank[0]; });
  add({0}, Destination::self, 1, small);
  add({0}, Destination::self, 1, large);
  for (const Destination destination : {Destination::on_node, Destination::off_node}) {
    add(all, destination, 32, small);
    add(first_host, destination, 8, medium);
    add({0}, destination, 1, large);
  }
  add(all, Destination::on_node, 1, large);
  add(first_host, Destination::off_node, 1, std::min(large, most_per_link / on_first_host));
  add(all, Destination::off_node, 2, std::min(large, most_per_link / on_first_host) / 4);
  add(all, Destination::off_node, 1, std::min(large, most_per_link / on_first_host) / 2);
  return trace_of_matrices(ranks, std::move(matrices));
}

}  // namespace a2av::model
