// The topology file of ibnetdiscover(8). A record is a line such as
//   Switch 36 "S-GUID"   # "description" ...
// followed by a line for each port that is connected:
//   [PORT](GUID) "H-GUID"[PORT](GUID)   # "description" lid 4 4xEDR
// With -p it has a line for each port instead, in which an adapter's GUID is that of its port:
//   CA LID PORT 0xGUID 4x EDR - SW LID PORT 0xGUID ( 'description' - 'description' )

#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/named.hpp"
#include "core/base/units.hpp"
#include "core/placement/fabric/cabling.hpp"
#include "core/placement/fabric/readers.hpp"
#include "core/placement/launchers/host_list.hpp"

namespace a2av {
namespace {

/// Gbit/s of data in one lane, after line coding.
constexpr auto lane_rates = std::to_array<Named<double>>({{"sdr", 2},
                                                          {"ddr", 4},
                                                          {"qdr", 8},
                                                          {"fdr10", 10},
                                                          {"fdr", 13.64},
                                                          {"edr", 25},
                                                          {"hdr", 50},
                                                          {"ndr", 100},
                                                          {"xdr", 200}});

/// Takes from `text` up to the next `open`...`close`, and returns what is between them.
std::string_view take(std::string_view& text, char open, char close) {
  const std::size_t begin = text.find(open);
  const std::size_t end = begin == std::string_view::npos ? begin : text.find(close, begin + 1);
  if (end == std::string_view::npos) fail("the line is cut off: it lacks {}...{}", open, close);
  const std::string_view inside = text.substr(begin + 1, end - begin - 1);
  text.remove_prefix(end + 1);
  return inside;
}

/// Of "4xEDR" after the last quote, in bytes per second.
double rate_in(std::string_view comment) {
  for (const std::string_view word : words(comment.substr(comment.rfind('"') + 1))) {
    const std::string text = lowercase(word);
    const std::size_t x = std::min(text.find('x'), text.size() - 1);
    const auto* lane = std::ranges::find(lane_rates, text.substr(x + 1), &Named<double>::name);
    const double lanes = as_number(text.substr(0, x)).value_or(0);
    if (lane != lane_rates.end() && lanes >= 1 && lanes <= 12) return lanes * lane->value * 1e9 / 8;
  }
  return unknown;
}

/// An adapter that nobody has named describes its make, or is "localhost". An aggregation node is the part of
/// a switch that does reductions.
bool names_a_host(const std::string& description) {
  const std::string text = lowercase(description);
  return !text.ends_with("mellanox technologies") && !text.starts_with("mellanox ") &&
         text.find("aggregation node") == std::string::npos && host_key(words(text)[0]) != "localhost";
}

class InfinibandReader {
 public:
  void read(std::string_view line) {
    if (is_ibnetdiscover_line(line)) {
      current_ = device_in(line);
      describe(current_, line);
    } else if (line.starts_with('[') && current_ != no_id) {
      read_port(line);
    } else if (is_ports_line(line)) {
      read_cable(line);
    } else if (line.find("' - '") != std::string_view::npos && !line.starts_with('#')) {
      fail(
          "this looks like a cable, but does not start as in \"CA 12 1 0xGUID\"; it may hold a no-break "
          "space");
    }
  }

  Fabric finish() {
    Fabric& fabric = cabling_.fabric;
    for (Device& device : fabric.devices) device.nameless = true;
    std::map<std::pair<std::string, std::uint64_t>, int> uses;
    for (const auto& [id, description] : descriptions_) ++uses[{description, port_of_adapter_[id]}];
    for (const auto& [id, description] : descriptions_) {
      Device& device = fabric.devices[id];
      device.aggregates = lowercase(description).find("aggregation node") != std::string::npos;
      if (uses[{description, port_of_adapter_[id]}] > 1 || (device.is_host && !names_a_host(description)))
        continue;
      device.nameless = false;
      device.name = device.is_host ? words(description)[0] : description;
    }
    fabric.rates_known = cabling_.fill_in_rates();
    return std::move(fabric);
  }

 private:
  Id device_in(std::string_view& line) {
    std::string name = lowercase(take(line, '"', '"'));
    if (name.size() < 3 || name[1] != '-')
      fail("{} is not a node such as \"S-0008f10400410015\"", excerpt(name));
    name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
    return cabling_.device(name, name[0] == 'H');
  }

  void describe(Id device, std::string_view comment) {
    const std::size_t first = comment.find('"');
    const std::size_t last = comment.rfind('"');
    const std::string_view text = first == last ? "" : trim(comment.substr(first + 1, last - first - 1));
    if (!words(text).empty()) descriptions_[device] = text;
  }

  void read_port(std::string_view line) {
    const Cabling::Port own{current_, parse_count(take(line, '[', ']'))};
    if (line.starts_with('(')) cabling_.fabric.devices[current_].addresses.emplace_back(take(line, '(', ')'));
    const Id peer = device_in(line);
    const Cabling::Port other{peer, parse_count(take(line, '[', ']'))};
    cabling_.cable(own, other, rate_in(line));
    if (!descriptions_.contains(peer)) describe(peer, line);
  }

  /// `fields` are a kind, a LID, a port and a GUID.
  Cabling::Port listed_port(std::span<const std::string_view> fields, std::string_view description) {
    const bool is_host = lowercase(fields[0]) == "ca";
    const std::string name =
        (is_host ? "H-" : "S-") + lowercase(fields[3].substr(std::min<std::size_t>(2, fields[3].size())));
    const Cabling::Port port{cabling_.device(name, is_host), parse_count(fields[2])};
    if (is_host) port_of_adapter_[port.device] = port.number;
    if (!words(description).empty()) descriptions_[port.device] = trim(description);
    return port;
  }

  void read_cable(std::string_view line) {
    const auto fields = words(line.substr(0, line.find_first_of("('")));
    const auto dash = static_cast<std::size_t>(std::ranges::find(fields, "-") - fields.begin());
    const std::size_t first = line.find('\'');
    const std::size_t last = line.rfind('\'');
    if (dash == fields.size() && first < last) return;  // nothing is plugged in
    const std::size_t middle = line.find("' - '", first + 1);
    if (dash < 6 || dash + 5 != fields.size() || middle == std::string_view::npos || last < middle + 5)
      fail("the line is cut off: it lacks a port at each end, or their descriptions");
    const Cabling::Port own = listed_port(fields, line.substr(first + 1, middle - first - 1));
    const Cabling::Port other =
        listed_port(std::span(fields).subspan(dash + 1), line.substr(middle + 5, last - middle - 5));
    cabling_.cable(own, other, rate_in(std::string(fields[4]).append(fields[5])));
  }

  Cabling cabling_;
  std::map<Id, std::uint64_t> port_of_adapter_;  ///< with -p, where each port is a device of its own
  std::map<Id, std::string> descriptions_;
  Id current_ = no_id;
};

}  // namespace

bool is_ibnetdiscover_line(std::string_view line) {
  const auto parts = words(line.substr(0, 80));
  if (parts.size() < 3 || !as_number(parts[1]) || !parts[2].starts_with('"')) return false;
  const std::string kind = lowercase(parts[0]);
  return kind == "switch" || kind == "ca" || kind == "hca" || kind == "rt";
}

bool is_ports_line(std::string_view line) {
  const std::string start = lowercase(line.substr(0, 80));
  const auto parts = words(start);
  return parts.size() >= 4 && (parts[0] == "ca" || parts[0] == "sw" || parts[0] == "rt") &&
         as_number(parts[1]) && as_number(parts[2]) && parts[3].starts_with("0x");
}

Fabric read_ibnetdiscover(std::string_view text, std::string_view name) {
  InfinibandReader reader;
  for_each_line(text, name, [&](std::string_view line) { reader.read(line); });
  return reader.finish();
}

}  // namespace a2av
