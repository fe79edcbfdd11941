#include <algorithm>

#include "base/error.hpp"
#include "base/units.hpp"
#include "report/sections/sections.hpp"

namespace a2av::page {
namespace {

constexpr std::size_t max_drawn_links = 1200;
constexpr std::size_t max_drawn_placements = 4;
constexpr std::size_t max_nodes = 16;

Figure links_figure(const PlacedLinks& placed) {
  Figure figure{
      "fabric",
      "Load on the links, placement " + placed.placement,
      "Predicted over shortest paths: one cable's bytes in its busier direction. Idle links are left out." +
          (placed.links.size() > max_drawn_links
               ? fmt::format(" The hottest {} of {}.", format_count(max_drawn_links),
                             format_count(placed.links.size()))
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
  for (const LinkLoad& link : std::span(placed.links).first(std::min(placed.links.size(), max_drawn_links))) {
    figure.add({link.from, link.to, link.load, link.forward, link.backward, link.cables,
                link.from_host ? "host" : "switch", link.to_host ? "host" : "switch"});
  }
  return figure;
}

}  // namespace

void add_fabric(Page& page, const std::string& name, std::vector<Portion> nodes,
                const std::vector<PlacedLinks>& links, std::vector<std::string> warnings) {
  if (nodes.size() < 2) return;
  Block& block = page.fabric.emplace_back(Block{name});
  block.warnings = std::move(warnings);
  for (const PlacedLinks& placed : std::span(links).first(std::min(links.size(), max_drawn_placements))) {
    if (!placed.links.empty()) block.figures.push_back(links_figure(placed));
  }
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
