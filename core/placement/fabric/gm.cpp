// The map of Myrinet's GM mapper. A record is "h - NAME" or "s - NAME", its number of links, a line
// "PORT s - NAME PORT" for each, and then attributes.

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/placement/fabric/cabling.hpp"
#include "core/placement/fabric/readers.hpp"

namespace a2av {
namespace {

using Words = std::span<const std::string_view>;

std::vector<std::string_view> words_of(std::string_view line) {
  return words(line.substr(0, line.find(';')));
}

bool names_device(Words parts) {
  return parts.size() >= 3 && parts[1] == "-" && (lowercase(parts[0]) == "h" || lowercase(parts[0]) == "s");
}

class GmReader {
 public:
  void read(Words parts) {
    if (parts.empty()) return;
    if (names_device(parts)) {
      end_record();
      current_ = device_of(parts);
      links_left_.reset();
    } else if (current_ == no_id) {
      return;  // a title
    } else if (!links_left_) {
      links_left_ = parse_count(parts[0]);
    } else if (parts.size() >= 5 && names_device(parts.subspan(1))) {
      if (*links_left_ == 0) fail("{} has more links than its record says", current_name());
      --*links_left_;
      const Id peer = device_of(parts.subspan(1, parts.size() - 2));
      cabling.cable({current_, parse_count(parts[0])}, {peer, parse_count(parts.back())}, 1);
    } else if (*links_left_ > 0) {
      fail("a link of {} should be here, as PORT s - SWITCH PORT", current_name());
    } else if (parts.size() == 2 && lowercase(parts[0]) == "address") {
      cabling.fabric.devices[current_].addresses.emplace_back(parts[1]);
    }
  }

  void end_record() const {
    if (current_ != no_id && links_left_ != 0U)
      fail("the record of {} lacks some of its links", current_name());
  }

  Cabling cabling;

 private:
  Id device_of(Words parts) {
    std::string name = join(std::vector<std::string>(parts.begin() + 2, parts.end()), " ");
    std::erase(name, '"');
    return cabling.device(name, lowercase(parts[0]) == "h");
  }

  [[nodiscard]] std::string current_name() const { return excerpt(cabling.fabric.devices[current_].name); }

  Id current_ = no_id;
  std::optional<std::uint64_t> links_left_;
};

}  // namespace

bool is_gm_line(std::string_view line) { return names_device(words_of(line.substr(0, 80))); }

Fabric read_gm(std::string_view text, std::string_view name) {
  GmReader reader;
  for_each_line(
      text, name, [&](std::string_view line) { reader.read(words_of(line)); }, [&] { reader.end_record(); });
  return std::move(reader.cabling.fabric);
}

}  // namespace a2av
