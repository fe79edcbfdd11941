// The topology file of ibnetdiscover(8). A record is a line such as
//   Switch 36 "S-GUID"   # "description" ...
// followed by a line for each port that is connected:
//   [PORT](GUID) "H-GUID"[PORT](GUID)   # "description" lid 4 4xEDR

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/named.hpp"
#include "base/units.hpp"
#include "placement/fabric/cabling.hpp"
#include "placement/fabric/readers.hpp"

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

class InfinibandReader {
 public:
  void read(std::string_view line) {
    if (is_ibnetdiscover_line(line)) {
      current_ = device_in(line);
      describe(current_, line);
    } else if (line.starts_with('[') && current_ != no_id) {
      read_port(line);
    }
  }

  Fabric finish() {
    Fabric& fabric = cabling_.fabric;
    for (Device& device : fabric.devices) device.nameless = true;
    std::map<std::string, int> uses;
    for (const auto& [id, description] : descriptions_) ++uses[description];
    for (const auto& [id, description] : descriptions_) {
      Device& device = fabric.devices[id];
      // An adapter that nobody has named describes its make, as all its kind do.
      const bool of_make =
          description.ends_with("Mellanox Technologies") || description.starts_with("Mellanox ");
      if (uses[description] > 1 || (device.is_host && of_make)) continue;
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

  Cabling cabling_;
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

Fabric read_ibnetdiscover(std::string_view text, std::string_view name) {
  InfinibandReader reader;
  for_each_line(text, name, [&](std::string_view line) { reader.read(line); });
  return reader.finish();
}

}  // namespace a2av
