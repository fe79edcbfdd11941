#include "core/placement/launchers/nodes.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/placement/launchers/host_list.hpp"

namespace a2av {
namespace {

Rank parse_slots(std::string_view text) {
  const std::uint64_t slots = parse_count(text);
  if (slots == 0 || slots > max_ranks) fail("{} is not a number of slots", excerpt(text));
  return static_cast<Rank>(slots);
}

/// Some hosts, and the slots that each has, or 0.
struct HostRange {
  std::string hosts;
  Rank slots = 0;
  bool adds = true;  ///< sinfo lists a node again for each of its partitions
};

std::vector<HostRange> entries_of(const std::string& line) {
  std::vector<HostRange> entries;
  for (const std::string_view item : host_list_items(line)) {
    const std::size_t equals = item.find('=');
    const std::size_t colon = item.find(':');
    if (equals == std::string_view::npos && !as_number(item)) {
      entries.push_back({std::string(item.substr(0, colon))});
      if (colon != std::string_view::npos) entries.back().slots = parse_slots(split(item, ':')[1]);
      continue;
    }
    if (entries.empty()) fail("{} follows no host's name", excerpt(item));
    const std::string key = equals == std::string_view::npos ? "slots" : lowercase(item.substr(0, equals));
    const bool is_limit = key == "max_slots" || key == "max-slots";
    if (key == "slots" || key == "cpu" || key == "count" || (is_limit && entries.back().slots == 0))
      entries.back().slots = parse_slots(item.substr(equals + 1));
  }
  return entries;
}

/// Of a table with a header, such as sinfo's, or else of a hostfile.
void for_each_entry(std::string_view text, std::string_view name,
                    const std::function<void(const HostRange&)>& visit) {
  const std::array columns{Column{{"host", "hosts", "hostname", "hostnames", "node", "nodelist", "name"}},
                           Column{{"slots", "cpus", "cores", "ranks"}, false}};
  const auto header = find_header(text, name, columns);
  if (header && (header->positions[1] || header->separator != ' ') &&
      text.find("slots=") == std::string_view::npos) {
    read_table(text, name, columns, [&](const TableRow& row) {
      visit({std::string(row.text(0)), row.has(1) ? parse_slots(row.text(1)) : 0, false});
    });
    return;
  }
  const bool one_line = trim(text).find_first_of("\r\n") == std::string_view::npos;
  for_each_line(text, name, [&](std::string_view line) {
    const std::vector<HostRange> entries = entries_of(setting_line(line));
    if (!one_line && entries.size() > 1 && entries[0].slots == 0 &&
        line.find_first_of(",;") == std::string_view::npos)
      fail("this is not one host; if it is a title, start it with '#'");
    for (const HostRange& entry : entries) visit(entry);
  });
}

}  // namespace

const std::string& checked_host_name(const std::string& name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  if (name.empty() || name[0] == '-' || !std::ranges::all_of(name, plain))
    fail("{} is not a host's name", excerpt(name));
  return name;
}

std::string setting_line(std::string_view line) {
  std::string plain;
  for (const char c : line.substr(0, line.find('#'))) {
    if (c == '\xA0' && plain.ends_with('\xC2')) {  // a no-break space, from a web page
      plain.back() = ' ';
      continue;
    }
    const bool binds = c == '=' || c == ':';
    const bool blank = c == ' ' || c == '\t';
    while (binds && plain.ends_with(' ')) plain.pop_back();
    if (c != '"' && !(blank && (plain.ends_with('=') || plain.ends_with(':')))) plain += blank ? ' ' : c;
  }
  return std::string(trim(plain));
}

std::vector<Node> parse_nodes(std::string_view text, std::string_view name, std::optional<Rank> slots,
                              std::optional<Rank> last_resort) {
  std::vector<Node> nodes;
  std::vector<Rank> bare_mentions;
  std::unordered_map<std::string, std::size_t> known;
  std::size_t mentions = 0;
  std::uint64_t slots_above = 0;
  for_each_entry(text, name, [&](const HostRange& entry) {
    // A host may be called "sum" or "all", but then it hardly has the slots of all those above it.
    if (!nodes.empty() && is_total(entry.hosts) &&
        (entry.slots == slots_above || lowercase(entry.hosts).find("total") != std::string::npos))
      return;
    slots_above += entry.slots;
    for (const std::string& host : expand_host_list(entry.hosts)) {
      checked_host_name(host);
      const auto [place, added] = known.try_emplace(lowercase(host), nodes.size());
      if (added) nodes.push_back({host});
      if (!added && !entry.adds) continue;
      bare_mentions.resize(nodes.size());
      Rank& count = entry.slots == 0 ? bare_mentions[place->second] : nodes[place->second].slots;
      count = std::min(count + std::max<Rank>(entry.slots, 1), max_ranks);
      if (++mentions > max_ranks || nodes.size() > max_hosts)
        fail("there are more than {} hosts, which is the limit", format_count(max_hosts));
    }
  });
  if (nodes.empty()) fail("{} names no host", name);
  const bool line_per_slot = std::ranges::max(bare_mentions) > 1;
  if (!slots && !line_per_slot) slots = last_resort;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].slots > 0) continue;
    if (!slots && !line_per_slot) {
      fail("{} does not say how many slots {} has; write {}:N, or give --ranks-per-node", name,
           excerpt(nodes[i].name), nodes[i].name);
    }
    nodes[i].slots = slots.value_or(bare_mentions[i]);
  }
  return nodes;
}

std::vector<Node> read_nodes(const std::string& source, std::optional<Rank> slots,
                             std::optional<Rank> last_resort) {
  if (source.find('/') == std::string::npos && !is_regular_file(source))
    return parse_nodes(source, "--hosts", slots, last_resort);
  return parse_nodes(read_text(source), source, slots, last_resort);
}

std::vector<std::string> node_names(std::span<const Node> nodes) {
  std::vector<std::string> names;
  for (const Node& node : nodes) names.push_back(node.name);
  return names;
}

std::uint64_t slot_count(std::span<const Node> nodes) {
  std::uint64_t slots = 0;
  for (const Node& node : nodes) slots += node.slots;
  return slots;
}

}  // namespace a2av
