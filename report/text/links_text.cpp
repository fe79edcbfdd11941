#include "report/text/links_text.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"

namespace a2av {

std::string hottest_links_text(const PlacedLinks& placed) {
  if (placed.links.empty())
    return fmt::format("No link carries any bytes under {}.\n", printable(placed.placement));
  TextTable table({"<from", "<to", "cables", "bytes", "load"});
  for (const LinkLoad& link : std::span(placed.links).first(std::min<std::size_t>(placed.links.size(), 5))) {
    const bool forward = link.forward >= link.backward;
    table.add({printable(forward ? link.from : link.to), printable(forward ? link.to : link.from),
               std::to_string(link.cables), format_bytes(std::max(link.forward, link.backward)),
               format_bytes(link.load)});
  }
  return fmt::format("Hottest links under {}:\n{}", printable(placed.placement), table.text());
}

std::string links_text(const Design& design) {
  if (design.links.empty()) return {};
  const Loads& loads = design.placements[0].loads;
  return hottest_links_text(design.links[0]) +
         (loads.most_hops == 0 ? ""
                               : fmt::format("An off-node byte takes {:.2f} hops, and at most {}.\n",
                                             loads.mean_hops, loads.most_hops));
}

}  // namespace a2av
