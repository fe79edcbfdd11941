#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/units.hpp"
#include "report/page/sections/sections.hpp"

namespace a2av::page {
namespace {

constexpr std::size_t max_drawn_links = 1200;
constexpr std::size_t max_drawn_placements = 3;
constexpr std::size_t max_nodes = 16;

/// Of a large fabric, the hottest host of each switch stands for the others.
std::vector<LinkLoad> drawable(std::vector<LinkLoad> links) {
  std::set<std::string> seen;
  if (links.size() > max_drawn_links / 2)
    std::erase_if(links,
                  [&](const LinkLoad& link) { return link.from_host && !seen.insert(link.to).second; });
  links.resize(std::min(links.size(), max_drawn_links));
  return links;
}

Figure links_figure(const PlacedLinks& placed) {
  const std::vector<LinkLoad> links = drawable(placed.links);
  Figure figure{
      "fabric",
      "Load on the links, placement " + placed.placement,
      "Predicted over shortest paths: one cable's bytes in its busier direction. Idle links are left out." +
          (links.size() < placed.links.size()
               ? fmt::format(" Binned: the hottest {} of {}, with one host for each switch.",
                             format_count(links.size()), format_count(placed.links.size()))
               : ""),
      {{"from", "text", "from"},
       {"to", "text", "to"},
       {"load", "bytes", "value"},
       {"forward", "bytes"},
       {"backward", "bytes"},
       {"cables", "count"},
       {"from is a", "text", "from-kind"},
       {"to is a", "text", "to-kind"}},
      true};
  for (const LinkLoad& link : links) {
    figure.add({link.from, link.to, link.load, link.forward, link.backward, link.cables,
                link.from_host ? "host" : "switch", link.to_host ? "host" : "switch"});
  }
  return figure;
}

/// The first placement, then the coolest others that differ, all on one scale.
void add_links(Block& block, std::vector<PlacedLinks> all) {
  const auto hottest = [](const PlacedLinks& placed) {
    return placed.links.empty() ? 0 : placed.links[0].load;
  };
  if (all.empty()) return;
  std::ranges::stable_sort(all.begin() + 1, all.end(), {}, hottest);
  std::vector<PlacedLinks> drawn;
  for (PlacedLinks& placed : all) {
    const auto same =
        std::ranges::find_if(drawn, [&](const PlacedLinks& other) { return other.links == placed.links; });
    if (same != drawn.end()) same->placement += " = " + placed.placement;
    if (same == drawn.end() && drawn.size() < max_drawn_placements) drawn.push_back(std::move(placed));
  }
  for (const PlacedLinks& placed : drawn)
    block.figures.emplace_back(links_figure(placed)).most = hottest(std::ranges::max(drawn, {}, hottest));
}

}  // namespace

void add_fabric(Page& page, const std::string& name, std::vector<Portion> nodes,
                const std::vector<PlacedLinks>& links, std::vector<std::string> warnings) {
  if (nodes.size() < 2) return;
  Block& block = page.fabric.emplace_back(Block{name});
  block.warnings = std::move(warnings);
  add_links(block, links);
  std::string note = "Over all calls.";
  if (nodes.size() > max_nodes) {
    note += fmt::format(" The busiest {} of {}.", max_nodes, format_count(nodes.size()));
    std::ranges::stable_sort(nodes, std::greater(), [](const Portion& node) {
      return std::max(node.traffic.off_node_sent, node.traffic.off_node_received);
    });
    nodes.resize(max_nodes);
  }
  Figure bytes{"rows",
               "Off-node bytes per node",
               note,
               {{"host", "text", "label"}, {"sent", "bytes", "stack"}, {"received", "bytes", "stack"}}};
  Figure table{"table",
               "Bytes and time per node",
               "On-node bytes included. The time is its slowest rank's.",
               {{"host", "text"}, {"sent", "bytes"}, {"received", "bytes"}, {"time", "seconds"}}};
  for (const Portion& node : nodes) {
    bytes.add({node.host, node.traffic.off_node_sent, node.traffic.off_node_received});
    table.add({node.host, node.traffic.sent, node.traffic.received, node.time});
  }
  block.figures.insert(block.figures.end(), {bytes, table});
}

}  // namespace a2av::page
