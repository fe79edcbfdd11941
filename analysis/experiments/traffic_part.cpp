#include "analysis/experiments/traffic_part.hpp"

#include <algorithm>

#include "analysis/experiments/evened.hpp"
#include "generators/transforms/variants.hpp"

namespace a2av {

Trace with_part(const Trace& trace, TrafficPart part, std::span<const HostId> host_of_rank,
                std::span<const HostRates> shortfalls) {
  Trace changed = trace;
  if (part == TrafficPart::balanced) even_out(changed, host_of_rank);
  // Messages of other sizes no longer fit their places.
  if (part == TrafficPart::balanced || part == TrafficPart::even_links || part == TrafficPart::contiguous)
    changed.layouts = {};
  for (Pattern& pattern : changed.patterns) {
    const Group& ranks = changed.group_of(pattern);
    if (part == TrafficPart::empty) pattern.cells = {};
    if (part != TrafficPart::on_node && part != TrafficPart::off_node && part != TrafficPart::even_links)
      continue;
    std::vector<Cell>& cells = pattern.cells.to_change();
    for (Cell& cell : cells) {
      const Id from = number_of(host_of_rank[ranks[cell.src]]);
      const Id to = number_of(host_of_rank[ranks[cell.dst]]);
      if (part == (from == to ? TrafficPart::off_node : TrafficPart::on_node)) cell.bytes = 0;
      if (part != TrafficPart::even_links || from == to) continue;
      cell.bytes = static_cast<Bytes>(std::ceil(static_cast<double>(cell.bytes) *
                                                std::min(shortfalls[from].sent, shortfalls[to].received)));
    }
    std::erase_if(cells, [](const Cell& cell) { return cell.bytes == 0; });
  }
  fit_forms(changed);
  return changed;
}

}  // namespace a2av
