#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "report/pictures/pictures.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t max_drawn_links = 1200;
constexpr std::size_t max_drawn_placements = 4;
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

std::string hottest_link_text(std::span<const LinkLoad> links) {
  const LinkLoad& link = links[0];
  const bool forward = link.forward >= link.backward;
  const auto equal = static_cast<std::uint64_t>(std::ranges::count(links, link.load, &LinkLoad::load)) - 1;
  return fmt::format("Hottest link: from {} to {}, with {}.{}", forward ? link.from : link.to,
                     forward ? link.to : link.from, format_bytes(link.load),
                     equal > 0 ? fmt::format(" It ties with {}.", count_of(equal, "other"))
                     : links.size() > 1
                         ? fmt::format(" The next has {} of that.", format_percent(links[1].load / link.load))
                         : "");
}

Figure links_figure(const Placed& placed) {
  const std::vector<LinkLoad> links = drawable(placed.links);
  Figure figure{
      "fabric",
      "Load on the links, placement " + placed.placement,
      "Predicted over shortest paths: one cable's bytes in its busier direction. Idle links are left out.",
      {{"from", "text", "from"},
       {"to", "text", "to"},
       {"load", "bytes", "value"},
       {"forward", "bytes"},
       {"backward", "bytes"},
       {"cables", "count"},
       {"from is a", "text", "from-kind"},
       {"to is a", "text", "to-kind"}}};
  for (const LinkLoad& link : links) {
    figure.add({link.from, link.to, link.load, link.forward, link.backward, link.cables,
                link.from_host ? "host" : "switch", link.to_host ? "host" : "switch"});
  }
  figure.keep("Binned, with one host for each switch: the hottest", links.size(), placed.links.size(),
              "link");
  if (!links.empty()) figure.highlights.push_back({hottest_link_text(placed.links)});
  return figure;
}

/// `which` ends the titles.
std::vector<Figure> node_figures(std::vector<Portion> nodes, const std::string& which) {
  Figure bytes{"rows",
               "Off-node bytes per node" + which,
               "Over all calls.",
               {{"host", "text", "label"}, {"sent", "bytes", "stack"}, {"received", "bytes", "stack"}}};
  Figure table{"table",
               "Bytes and time per node" + which,
               "On-node bytes included. The time is its slowest rank's.",
               {{"host", "text"}, {"sent", "bytes"}, {"received", "bytes"}, {"time", "seconds"}}};
  bytes.keep("The busiest", max_nodes, nodes.size(), "node");
  table.omitted = bytes.omitted;
  table.wide = false;
  if (nodes.size() > max_nodes) {
    std::ranges::stable_sort(nodes, std::greater(), [](const Portion& node) {
      return std::max(node.traffic.off_node_sent, node.traffic.off_node_received);
    });
    nodes.resize(max_nodes);
  }
  for (const Portion& node : nodes) {
    bytes.add({node.host, node.traffic.off_node_sent, node.traffic.off_node_received});
    table.add({node.host, node.traffic.sent, node.traffic.received, node.time});
  }
  return {bytes, table};
}

/// Its hottest link's load, or else its busiest node's.
double heat_of(const Placed& placed) {
  if (!placed.links.empty()) return placed.links[0].load;
  Bytes most = 0;
  for (const Portion& node : placed.nodes)
    most = std::max({most, node.traffic.off_node_sent, node.traffic.off_node_received});
  return static_cast<double>(most);
}

}  // namespace

void draw_fabric(Document& document, std::vector<Placed> placements) {
  if (placements[0].nodes.size() < 2) return;
  const std::size_t drawn = std::min(placements.size(), max_drawn_placements);
  if (drawn < placements.size())
    document.say(
        "Fabric shows {} of {} placements: the first, the fastest other, and those with the least load.",
        drawn, placements.size());
  if (placements.size() > 2) std::ranges::stable_sort(placements.begin() + 2, placements.end(), {}, heat_of);
  for (const Placed& placed : first_of(placements, drawn)) {
    std::vector<Figure> figures =
        node_figures(placed.nodes, drawn > 1 ? ", placement " + placed.placement : "");
    figures.insert(figures.begin(), links_figure(placed));
    for (Figure& figure : figures) {
      figure.shares_axis = figure.kind + " of the fabric of " + document.title;
      document.show(Section::fabric, std::move(figure));
    }
  }
}

}  // namespace a2av::report
