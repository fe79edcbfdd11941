#include "core/placement/link_table.hpp"

#include <algorithm>
#include <map>

#include "core/base/table.hpp"
#include "core/base/text.hpp"

namespace a2av {
namespace {

constexpr std::array<std::string_view, 9> headings{"placement",     "from",           "to",
                                                   "from_kind",     "to_kind",        "cables",
                                                   "bytes_forward", "bytes_backward", "load_bytes"};

std::string_view kind_name(bool is_host) { return is_host ? "host" : "switch"; }

}  // namespace

std::vector<LinkLoad> link_loads(const Network& network, const Loads& loads) {
  const Fabric& fabric = network.fabric();
  std::map<std::pair<Id, Id>, LinkLoad> by_ends;
  for (Id id = 0; id < fabric.links.size(); ++id) {
    Link link = fabric.links[id];
    double forward = loads.ways[2 * std::size_t{id}];
    double backward = loads.ways[2 * std::size_t{id} + 1];
    if (forward + backward == 0) continue;
    if (std::pair(!fabric.devices[link.from].is_host, link.from) >
        std::pair(!fabric.devices[link.to].is_host, link.to)) {
      std::swap(link.from, link.to);
      std::swap(forward, backward);
    }
    const Device& from = fabric.devices[link.from];
    const Device& to = fabric.devices[link.to];
    LinkLoad& row = by_ends[{link.from, link.to}];
    row = {from.name,
           to.name,
           from.is_host,
           to.is_host,
           row.cables + 1,
           row.forward + forward,
           row.backward + backward,
           std::max(row.load, std::max(forward, backward) * network.cost_of(2 * id))};
  }
  std::vector<LinkLoad> rows;
  for (auto& [ends, row] : by_ends) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, std::greater(), &LinkLoad::load);
  return rows;
}

void write_link_table(Output& output, std::span<const PlacedLinks> placements) {
  CsvWriter csv(output);
  for (const std::string_view heading : headings) csv.field(heading);
  csv.end_row();
  const auto whole = [](double bytes) { return static_cast<Bytes>(std::min(std::round(bytes), 0x1p63)); };
  for (const PlacedLinks& placed : placements) {
    for (const LinkLoad& link : placed.links) {
      csv.row(placed.placement, link.from, link.to, kind_name(link.from_host), kind_name(link.to_host),
              link.cables, whole(link.forward), whole(link.backward), whole(link.load));
    }
  }
}

std::vector<PlacedLinks> parse_link_table(std::string_view text, std::string_view name) {
  std::vector<Column> columns;
  for (const std::string_view heading : headings) columns.push_back({{heading}});
  std::vector<PlacedLinks> placements;
  std::map<std::string, std::size_t> known;
  read_table(text, name, columns, [&](const TableRow& row) {
    const auto [place, added] = known.try_emplace(std::string(row.text(0)), placements.size());
    if (added) placements.push_back({place->first, {}});
    const auto bytes = [&](std::size_t column) { return static_cast<double>(row.count(column)); };
    placements[place->second].links.push_back(
        {std::string(row.text(1)), std::string(row.text(2)), lowercase(row.text(3)) == "host",
         lowercase(row.text(4)) == "host", static_cast<Id>(row.count(5)), bytes(6), bytes(7), bytes(8)});
  });
  return placements;
}

}  // namespace a2av
