#include "replay/traffic.hpp"

#include <algorithm>

#include "generators/variants.hpp"

namespace a2av::replay {

Trace with_part(const Trace& trace, Part part, std::span<const Id> host_of_rank,
                std::span<const HostRates> shortfalls) {
  Trace changed = part == Part::balanced ? with_balance(trace, Balance::ranks) : trace;
  if (part == Part::balanced) changed.timings = trace.timings;
  for (Pattern& pattern : changed.patterns) {
    const Group& ranks = changed.group_of(pattern);
    for (Cell& cell : pattern.cells) {
      const Id from = host_of_rank[ranks[cell.src]];
      const Id to = host_of_rank[ranks[cell.dst]];
      if (part == Part::empty || part == (from == to ? Part::off_node : Part::on_node)) cell.bytes = 0;
      if (part != Part::even_links || from == to) continue;
      cell.bytes = static_cast<Bytes>(std::ceil(static_cast<double>(cell.bytes) *
                                                std::min(shortfalls[from].sent, shortfalls[to].received)));
    }
    std::erase_if(pattern.cells, [](const Cell& cell) { return cell.bytes == 0; });
  }
  fit_forms(changed);
  return changed;
}

}  // namespace a2av::replay
