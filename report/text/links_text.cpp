#include "report/text/links_text.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"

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

}  // namespace a2av
